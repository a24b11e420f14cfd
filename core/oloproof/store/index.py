"""The store's SQLite index: its schema, its version, and transactions on it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from oloproof.errors import InputError, OloproofError
from oloproof.files import name_of

FORMAT = 1
# Not store.sqlite, which an unrelated package keeps in a folder of the same name.
FILE_NAME = "index.sqlite"
_WAIT_SECONDS = 120

_SCHEMA = (
    "CREATE TABLE runs (id TEXT PRIMARY KEY, cases INTEGER NOT NULL, instruments TEXT NOT NULL)",
    """CREATE TABLE origins (
        seq INTEGER PRIMARY KEY, run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE,
        time TEXT NOT NULL, name TEXT, tool TEXT, execution TEXT)""",
    "CREATE INDEX origins_by_run ON origins (run, seq)",
    "CREATE INDEX origins_by_name ON origins (name, seq)",
    """CREATE TABLE results (
        seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, time TEXT NOT NULL,
        names TEXT NOT NULL, verdict TEXT, headline TEXT NOT NULL, policy TEXT, record TEXT)""",
    "CREATE INDEX results_by_kind ON results (kind, seq)",
    """CREATE TABLE decided (
        result TEXT NOT NULL REFERENCES results (id) ON DELETE CASCADE,
        run TEXT NOT NULL REFERENCES runs, PRIMARY KEY (run, result))""",
    "CREATE INDEX decided_by_result ON decided (result)",
    f"PRAGMA user_version = {FORMAT}",
)


class StoreError(OloproofError):
    """The store could not be read or written."""


@contextmanager
def transaction(folder: Path, *, write: bool = False) -> Iterator[sqlite3.Connection]:
    """Work on the index, all or nothing. Reading a store that is not there yet finds it empty."""
    try:
        if write:
            folder.mkdir(parents=True, exist_ok=True)
        with closing(_connect(folder, write)) as index:
            yield index
            index.commit()
    except (sqlite3.Error, OSError) as error:
        raise StoreError(
            f"The store {name_of(folder)} cannot be {'written' if write else 'read'}: "
            f"{getattr(error, 'strerror', None) or error}. Mend that, or name another with --store."
        ) from None


def _connect(folder: Path, write: bool) -> sqlite3.Connection:
    path = folder / FILE_NAME
    if write or path.exists():
        index = sqlite3.connect(path, timeout=_WAIT_SECONDS, isolation_level=None)
        try:
            index.execute("PRAGMA foreign_keys = ON")
            index.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            (version,) = index.execute("PRAGMA user_version").fetchone()
            refuse_newer(version, FORMAT, folder)
            if version or write:
                return index if version else _created(index)
        except BaseException:
            index.close()
            raise
        index.close()
    return _created(sqlite3.connect(":memory:"))


def _created(index: sqlite3.Connection) -> sqlite3.Connection:
    for statement in _SCHEMA:
        index.execute(statement)
    return index


def refuse_newer(version: int, known: int, path: Path) -> None:
    if version > known:
        raise InputError(
            f"{name_of(path)} has format {version}, from a newer Oloproof; this one reads up to "
            f"{known}. It was left untouched. Upgrade Oloproof."
        )
