"""Pushes runs and results to a workspace. The server reads the same format from here."""

from typing import TYPE_CHECKING

from oloproof import Command, Sink, hookimpl

if TYPE_CHECKING:
    import typer


@hookimpl
def oloproof_sinks() -> list[Sink]:
    from oloproof_workspace.sink import SINK

    return [SINK]


@hookimpl
def oloproof_commands() -> list[Command]:
    return [Command("push", "Send a run or a saved selection to the workspace.", _push)]


def _push() -> typer.Typer:
    from oloproof_workspace.cli import app

    return app
