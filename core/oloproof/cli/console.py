"""What every command prints through."""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TextIO

import typer
lazy from pydantic_core import to_jsonable_python
lazy from rich import console, progress

from oloproof.errors import printable
lazy from oloproof.events import Progress

_QUIET_SECONDS = 0.5
_LOG_EVERY_SECONDS = 10


def new_app(about: str | None = None) -> typer.Typer:
    """Make a typer app that looks like the others."""
    return typer.Typer(
        help=about,
        no_args_is_help=about is not None,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def say(text: str) -> None:
    """Print a result on standard output."""
    _write(text, sys.stdout)


def tell(text: str) -> None:
    """Print on standard error, out of the way of a result."""
    _write(text, sys.stderr)


def say_json(**fields: Any) -> None:
    """Print a versioned JSON record, whose values may be models."""
    say(json.dumps({"schema": 1} | to_jsonable_python(fields), indent=2))


def wants_colour(stream: TextIO) -> bool:
    return stream.isatty() and not os.getenv("NO_COLOR")


def _write(text: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "replace").decode(encoding), file=stream, flush=True)


@contextmanager
def progress_display(title: str) -> Iterator[Callable[[Progress], None]]:
    """Show a long job's progress: a bar on a terminal, else a line now and then."""
    is_watched = sys.stderr.isatty()
    due = time.monotonic() + (_QUIET_SECONDS if is_watched else _LOG_EVERY_SECONDS)
    with ExitStack() as stack:
        draw = None

        def update(progress: Progress) -> None:
            nonlocal due, draw
            if time.monotonic() < due:
                return
            total = "" if progress.total is None else f" of {progress.total:,}"
            text = printable(f"{title}: {progress.done:,}{total} {progress.unit}")
            if is_watched:
                draw = draw or stack.enter_context(_bar())
                draw(text, progress)
            else:
                tell(text)
            due = time.monotonic() + (0.1 if is_watched else _LOG_EVERY_SECONDS)

        yield update


@contextmanager
def _bar() -> Iterator[Callable[[str, Progress], None]]:
    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeRemainingColumn(),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, now: bar.update(
            task, description=text, completed=now.done, total=now.total
        )
