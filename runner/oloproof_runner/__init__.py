"""Runs a system over a dataset: the `run` command, the `project` source and `run_project`."""

from typing import TYPE_CHECKING

from oloproof import Command, ScoreSource, hookimpl

if TYPE_CHECKING:
    import typer

    from oloproof_runner.api import run_project as run_project


def __getattr__(name: str) -> object:
    # Every command loads this module, and few need the runner.
    if name != "run_project":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from oloproof_runner.api import run_project

    return run_project


@hookimpl
def oloproof_score_sources() -> list[ScoreSource]:
    from oloproof_runner.source import SOURCE

    return [SOURCE]


@hookimpl
def oloproof_commands() -> list[Command]:
    def load() -> typer.Typer:
        from oloproof_runner.command import app

        return app

    return [Command("run", "Run a system over its dataset, score it and gate it.", load)]
