"""Tells which files a piece of the user's code reads."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.util import source_from_cache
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
        sources = map(_source_of, paths)
        found.update(path for path in sources if is_own(path, folder) and path.is_file())


def is_own(path: Path, folder: Path) -> bool:
    """Whether a path is the project's, and no part of a Python installation in its folder."""
    if not path.is_relative_to(folder):
        return False
    installations = (Path(prefix) for prefix in (sys.prefix, sys.base_prefix))
    if any(path.is_relative_to(each) and not folder.is_relative_to(each) for each in installations):
        return False
    return {"site-packages", "__pycache__"}.isdisjoint(path.relative_to(folder).parts)


def _source_of(path: Path) -> Path:
    """Take bytecode for its source, which an import does not open once it has been compiled."""
    if path.suffix == ".pyc":
        with suppress(ValueError):
            return Path(source_from_cache(str(path)))
    return path


@cache
def _install_hook() -> None:
    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) is not None:
            path, _, flags = arguments
            if not isinstance(path, int):
                is_input = not flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL)
                opened.setdefault(os.fsdecode(path), is_input)

    sys.addaudithook(audit)
