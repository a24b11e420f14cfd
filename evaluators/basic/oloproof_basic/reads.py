"""Tells which files a piece of the user's code reads."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

_opened: ContextVar[dict[str, bool] | None] = ContextVar("opened", default=None)


@contextmanager
def files_read(folder: Path) -> Iterator[set[Path]]:
    """Give a set that, after the block, holds the files in `folder` that this context read."""
    _install_hook()
    found: set[Path] = set()
    opened: dict[str, bool] = {}
    token = _opened.set(opened)
    try:
        yield found
    finally:
        _opened.reset(token)
        # Not `resolve`: a link in the folder counts, wherever it leads.
        paths = (Path(os.path.abspath(name)) for name in opened if opened[name])  # noqa: PTH100
        found.update(path for path in paths if _is_own_file(path, folder))


def _is_own_file(path: Path, folder: Path) -> bool:
    if not (path.is_relative_to(folder) and path.is_file()):
        return False
    return {"site-packages", "__pycache__"}.isdisjoint(path.relative_to(folder).parts)


@cache
def _install_hook() -> None:
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) is not None:
            path, _, flags = arguments
            if not isinstance(path, int):
                is_input = not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
                opened.setdefault(os.fsdecode(path), is_input)

    sys.addaudithook(audit)
