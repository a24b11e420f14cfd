"""The entry point: loads only the command that was asked for, and turns errors into exit codes."""

import gc
import os
import sys
import traceback
from collections.abc import Sequence
from importlib.metadata import version as version_of
from typing import Annotated, NoReturn

import typer

from oloproof.cli.console import new_app, say, tell
from oloproof.errors import InputError, OloproofError, printable
from oloproof.plugins import installed_plugins

_INTERRUPTED = 130


def main() -> NoReturn:
    # Start-up makes objects that all live on, and the default keeps searching them for garbage.
    gc.set_threshold(100_000)
    exit_code = run(sys.argv[1:])
    gc.freeze()
    sys.exit(exit_code)


def run(arguments: Sequence[str]) -> int:
    """Run a command line, and return its exit code. No error gives 0, 1 or 3."""
    try:
        return _dispatch(list(arguments))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        # Else Python would complain again as it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return OloproofError.exit_code
    except BaseException as error:  # Polars' panics are not Exceptions.
        return _report(error)


def _dispatch(arguments: list[str]) -> int:
    # The last of a repeated flag would win, and the rules or runs before it would go unchecked.
    flags = [argument.partition("=")[0] for argument in arguments]
    for flag in ("--policy", "--base-policy", "--baseline", "--candidate"):
        if flags.count(flag) > 1:
            raise InputError(f"{flag} is given twice. Give it once.")
    name = "oloproof"
    if arguments and not arguments[0].startswith("-"):
        command = installed_plugins().commands[arguments.pop(0)]
        app, name = command.load(), f"{name} {command.name}"
    else:
        app = overview()
    try:
        code = app(arguments, prog_name=name, standalone_mode=False)
    except SystemExit as stop:
        # typer exits 1, the code for FAIL, if it meets a closed pipe.
        if isinstance(stop.__context__, BrokenPipeError):
            raise BrokenPipeError from None
        raise
    return code if isinstance(code, int) else 0


def _report(error: BaseException) -> int:
    if os.getenv("OLOPROOF_DEBUG"):
        traceback.print_exception(error)
    if isinstance(error, OloproofError):
        tell("\n".join(map(printable, f"error: {error}".split("\n"))))
        return error.exit_code
    if isinstance(error, typer.TyperException) and hasattr(error, "show"):
        error.show()
        return 2
    # An unforeseen error's text could hold content, so only the system's own words are told.
    detail = getattr(error, "strerror", None) or type(error).__name__
    tell(f"error: could not finish: {detail}. Set OLOPROOF_DEBUG=1 to see where.")
    return OloproofError.exit_code


def overview() -> typer.Typer:
    """Build the top-level help from what plugins say of their commands, without loading them."""
    app = new_app("Is it real? Did it get better, can the judge be trusted, and which should ship.")

    @app.callback(invoke_without_command=True)
    def root(
        version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    ) -> None:
        if not version:
            raise typer.BadParameter("name a command first.")
        say(f"oloproof {version_of('oloproof-core')}")

    for name, claims in installed_plugins().commands.offers.items():
        app.command(name, help=claims[0][1].help)(lambda: None)
    return app
