"""What the core itself offers, through the same hooks as any plugin."""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from oloproof.hookspecs import Command, ScoreSource, Sink, hookimpl

if TYPE_CHECKING:
    import typer

_COMMANDS = {
    "init": "Copy an example or a CI workflow into a folder.",
    "scores": "Import scores and decide on them, or export them from a tool.",
    "compare": "Compare two stored runs.",
    "gate": "Decide a policy on one stored run.",
    "plan": "Say how many cases each rule needs.",
    "select": "Choose the best candidate that proves every rule.",
    "pipeline": "Do a whole job from one file.",
    "runs": "List, show, export or delete stored runs.",
    "labels": "Export a blind sample to label, and import the labels.",
    "evaluators": "List, validate or retire judges.",
    "plugins": "List the installed plugins.",
}


def _app(name: str) -> typer.Typer:
    app: typer.Typer = import_module(f"oloproof.cli.{name}").app
    return app


@hookimpl
def oloproof_commands() -> list[Command]:
    return [Command(name, text, partial(_app, name)) for name, text in _COMMANDS.items()]


@hookimpl
def oloproof_score_sources() -> list[ScoreSource]:
    from oloproof.scores.file_source import SOURCE

    return [SOURCE]


@hookimpl
def oloproof_sinks() -> list[Sink]:
    from oloproof.egress.file_sinks import SINKS

    return SINKS
