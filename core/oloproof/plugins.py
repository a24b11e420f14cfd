"""Finds installed plugins, and what each offers."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.metadata import EntryPoint, entry_points
from typing import Any

import pluggy

from oloproof import hookspecs
from oloproof.errors import InputError, PluginConflictError, PluginError, quoted, suggest
from oloproof.hookspecs import Command, Evaluator, ScoreSource, Sink, StatisticalTest

type AnyOffer = ScoreSource | StatisticalTest | Evaluator | Sink | Command

# Which of our extras brings a name that plain `oloproof` lacks.
_ADAPTERS = ("deepeval", "braintrust", "langsmith", "langfuse", "inspect", "promptfoo", "lm-eval")
_EXTRAS = {name: name for name in _ADAPTERS} | {
    "llm_judge": "llm",
    "workbench": "web",
    "workspace": "web",
}


def install_advice(extra: str) -> str:
    """Say how to install an extra. The bare name `oloproof` would fetch a stranger's package."""
    return f'Install it from your Oloproof checkout: pip install ".[{extra}]"'


@dataclass(frozen=True)
class Failure:
    """A plugin that could not be loaded, or whose hook raised."""

    distribution: str
    problem: str

    def __str__(self) -> str:
        return f"The plugin {self.distribution} failed to load: {self.problem}"


class Registry[Offer: AnyOffer]:
    """All that plugins offer through one hook, by name."""

    def __init__(self, plugins: Plugins, hook: str, kind: type[Offer], noun: str) -> None:
        self.noun = noun
        self._plugins = plugins
        self._hook = hook
        self._kind: type[Offer] = kind

    @cached_property
    def offers(self) -> dict[str, list[tuple[EntryPoint, Offer]]]:
        """Each name with all who claim it."""
        claims: dict[str, list[tuple[EntryPoint, Offer]]] = defaultdict(list)
        for entry, offer in self._plugins.call(self._hook, self._kind):
            claims[offer.name].append((entry, offer))
        return dict(sorted(claims.items()))

    def __getitem__(self, name: str) -> Offer:
        claims = self.offers.get(name)
        if not claims:
            raise self._absence(name)
        if len(claims) > 1:
            claimants = " and ".join(distribution_of(entry) for entry, _ in claims)
            raise PluginConflictError(
                f"The {self.noun} {quoted(name)} is offered by both {claimants}. "
                "Install order must not pick the result, so uninstall one of them."
            )
        return claims[0][1]

    def _absence(self, name: str) -> Exception:
        lack = f"No {self.noun} named {quoted(name)} is installed."
        broken = "".join(f"\n{failure}" for failure in self._plugins.failures.values())
        if any(entry.name in (name, _EXTRAS.get(name)) for entry in self._plugins.failures):
            return PluginError(f"The {self.noun} {quoted(name)} cannot be used.{broken}")
        if name in _EXTRAS:
            return InputError(f"{lack} {install_advice(_EXTRAS[name])}")
        return InputError(f"{lack} {suggest(name, self.offers)}{broken}")


class Plugins:
    """A set of plugins. One that fails breaks only the commands that need it."""

    def __init__(self, entries: Iterable[EntryPoint]) -> None:
        self.failures: dict[EntryPoint, Failure] = {}
        self._managers: dict[EntryPoint, pluggy.PluginManager] = {}
        for entry in sorted(entries, key=lambda entry: (entry.name, entry.value)):
            self._load(entry)
        self.sources = Registry(self, "oloproof_score_sources", ScoreSource, "score source")
        self.methods = Registry(self, "oloproof_statistical_tests", StatisticalTest, "method")
        self.evaluators = Registry(self, "oloproof_evaluators", Evaluator, "evaluator")
        self.sinks = Registry(self, "oloproof_sinks", Sink, "sink")
        self.commands = Registry(self, "oloproof_commands", Command, "command")

    def call[Offer: AnyOffer](
        self, hook: str, kind: type[Offer]
    ) -> Iterable[tuple[EntryPoint, Offer]]:
        """Give each plugin's answers to a hook, noting the plugins that fail."""
        for entry, manager in self._managers.items():
            try:
                offers: list[Any] = [o for answer in getattr(manager.hook, hook)() for o in answer]
                if not all(isinstance(offer, kind) for offer in offers):
                    raise TypeError(f"{hook} must return {kind.__name__} objects")
            except Exception as error:
                self._note_failure(entry, error)
            else:
                yield from ((entry, offer) for offer in offers)

    def _load(self, entry: EntryPoint) -> None:
        # A manager each, so that one plugin's fault cannot hide another's answers.
        manager = pluggy.PluginManager("oloproof")
        manager.add_hookspecs(hookspecs)
        try:
            manager.register(entry.load(), entry.name)
            manager.check_pending()
        except (Exception, SystemExit) as error:
            self._note_failure(entry, error)
        else:
            self._managers[entry] = manager

    def _note_failure(self, entry: EntryPoint, error: BaseException) -> None:
        self.failures[entry] = Failure(distribution_of(entry), f"{type(error).__name__}: {error}")


def distribution_of(entry: EntryPoint) -> str:
    """Name the package that an entry point came from."""
    return entry.dist.name if entry.dist else entry.name


@cache
def installed_plugins() -> Plugins:
    """Return the plugins in the `oloproof` entry-point group of this environment."""
    return Plugins(entry_points(group="oloproof"))
