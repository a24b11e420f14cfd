"""What a system can depend on, and how each such thing looks now.

The process that runs the system and the one that later checks for changes both look through
`Observer`, so the two always agree on what "unchanged" means.
"""

import hashlib
import os
import re
import stat
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from importlib.machinery import EXTENSION_SUFFIXES, PathFinder
from pathlib import Path
from typing import Literal, NamedTuple

Kind = Literal[
    "file",  # read
    "probe",  # asked about, which is all that shows when native code goes on to read it
    "module",  # a place where an import looked
    "listing",
    "tree",  # named under `depends_on`
    "database",
    "variable",
    "environment",  # every variable whose name ends a given way
    "package",
    "python",
    "unwatched",
]
Subject = tuple[Kind, str]

ABSENT = "absent"
# Model weights are told apart by size and times: hashing them would outlast a small run.
_LARGEST_HASHED = 64 * 2**20


class Fact(NamedTuple):
    """How one thing looked when the system used it. A value of None withdraws the fact."""

    kind: Kind
    name: str
    value: str | None


class Observer:
    """Looks at files, packages and the environment that this process started with."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._variables = dict(os.environ)
        self._search_path = list(sys.path)
        self._views: dict[Kind, Callable[[str], object]] = {
            "file": file_state,
            "probe": file_state,
            "module": _module_state,
            "listing": lambda name: [entry.name for entry in self._entries(Path(name))],
            "tree": lambda name: list(self._tree(Path(name))),
            "database": _database_state,
            "variable": self._variables.get,
            "environment": self._variables_ending,
            "package": self._package_state,
            "python": lambda _: sys.version,
            "unwatched": lambda _: None,
        }

    def observe(self, kind: Kind, name: str) -> str:
        """Return a digest that changes whenever the thing does."""
        try:
            state = self._views[kind](name)
        except (OSError, ValueError) as error:
            state = type(error).__name__
        return hashlib.sha256(ascii(state).encode()).hexdigest()

    def _entries(self, folder: Path) -> list[Path]:
        entries = (entry for entry in folder.iterdir() if entry.name != "__pycache__")
        return sorted(entry for entry in entries if entry != self._store)

    def _tree(self, path: Path, above: tuple[Path, ...] = ()) -> Iterator[tuple[str, str]]:
        yield str(path), file_state(str(path))
        if path.is_dir() and (real := path.resolve()) not in above:
            for entry in self._entries(path):
                yield from self._tree(entry, (*above, real))

    def _variables_ending(self, suffix: str) -> list[tuple[str, str]]:
        return sorted(item for item in self._variables.items() if item[0].lower().endswith(suffix))

    def _package_state(self, name: str) -> object:
        found = PathFinder.find_spec(name, self._search_path)
        # A release's folder name holds its version; direct_url.json holds its commit or checkout.
        # RECORD holds its files' hashes, which show an edited copy installed as the same version.
        releases = [
            (release.name, [file_state(str(release / f)) for f in ("direct_url.json", "RECORD")])
            for release in self._releases[name]
        ]
        return found and found.origin, releases

    @cached_property
    def _releases(self) -> dict[str, list[Path]]:
        """Each top-level name's installed releases.

        `importlib.metadata.packages_distributions` takes seconds, and imports modules of its
        own, which is not safe in the middle of the system's import.
        """
        releases = defaultdict(list)
        for folder in self._search_path:
            for release in sorted(Path(folder).glob("*.*-info")):
                indexes = (release / "RECORD", release / "top_level.txt")
                listed = b"\n".join(index.read_bytes() for index in indexes if index.is_file())
                for name in set(re.findall(rb"\n(\w+)", b"\n" + listed)):
                    releases[name.decode()].append(release)
        return releases


def file_state(name: str) -> str:
    """Describe what is at a path: nothing, a folder, or a file with certain content."""
    path = Path(name)
    try:
        status = path.stat()
    except OSError:
        return ABSENT
    if not stat.S_ISREG(status.st_mode):
        return f"{stat.S_IFMT(status.st_mode)} {path.readlink() if path.is_symlink() else ''}"
    if status.st_size > _LARGEST_HASHED:
        return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "unreadable"


def _module_state(stem: str) -> object:
    forms = (f"{os.sep}__init__.py", ".py", EXTENSION_SUFFIXES[0])
    return Path(stem).is_dir(), [Path(stem + form).is_file() for form in forms]


def _database_state(name: str) -> object:
    # Recent writes are in the log alone. Merely reading the database leaves an empty log.
    log = Path(f"{name}-wal")
    return file_state(name), log.exists() and log.stat().st_size > 0 and file_state(str(log))
