"""`oloproof plugins`."""

from typing import Any

from oloproof.cli import options as o
from oloproof.cli.console import new_app, say, say_json
from oloproof.errors import PluginConflictError, printable
from oloproof.plugins import Registry, distribution_of, installed_plugins
from oloproof.render.terminal import aligned

app = new_app()


@app.command()
def plugins(as_json: o.JsonOption = False) -> None:
    """List what the installed plugins offer, and any that failed to load or that clash."""
    found = installed_plugins()
    registries: list[Registry[Any]] = [
        found.sources,
        found.methods,
        found.evaluators,
        found.sinks,
        found.commands,
    ]
    offers, problems = [], []
    for registry in registries:
        for name, claims in registry.offers.items():
            offers += [
                {
                    "kind": registry.noun,
                    "name": name,
                    "package": distribution_of(entry),
                    "version": entry.dist.version if entry.dist else "",
                }
                for entry, _ in claims
            ]
            try:
                registry[name]
            except PluginConflictError as conflict:
                problems.append(str(conflict))
    problems += map(str, found.failures.values())
    if as_json:
        say_json(plugins=offers, problems=problems)
        return
    rows = [("Kind", "Name", "Package", "Version"), *(tuple(offer.values()) for offer in offers)]
    say("\n".join([*aligned(rows), *map(printable, problems)]))
