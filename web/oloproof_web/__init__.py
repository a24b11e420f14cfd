"""The servers: the local workbench, and the workspace that a team hosts."""

from importlib import import_module

from oloproof import Command, hookimpl


@hookimpl
def oloproof_commands() -> list[Command]:
    return [
        Command(
            "workbench",
            "Browse the local store, and label cases, in a browser.",
            lambda: import_module("oloproof_web.workbench.cli").app,
        ),
        Command(
            "workspace",
            "Host the server where a team keeps its decisions.",
            lambda: import_module("oloproof_web.workspace.cli").app,
        ),
    ]
