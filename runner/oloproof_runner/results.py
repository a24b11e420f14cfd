"""The file that keeps systems' outputs and judges' scores for reuse. No record ever draws on it.

Results are filed under a *state*: one system, with the facts about all that it has used. They are
reused together or not at all. A later case may owe its answer to a file that an earlier one read
and kept, and rerunning only some cases could give a second chance to just those that crashed.
"""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from oloproof import OloproofError, printable
from oloproof_runner.worker.facts import Fact
from oloproof_runner.worker.serve import Outcome

FILE_NAME = "outputs.sqlite"
FORMAT = 1
STATES_KEPT = 5
DAYS_KEPT = 30

_OF_STATE = "state INTEGER NOT NULL REFERENCES states ON DELETE CASCADE"
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS states (
        id INTEGER PRIMARY KEY AUTOINCREMENT, system TEXT NOT NULL, used_at REAL NOT NULL);
    CREATE TABLE IF NOT EXISTS facts (
        {_OF_STATE}, subject TEXT NOT NULL, value TEXT NOT NULL, UNIQUE (state, subject, value));
    CREATE TABLE IF NOT EXISTS outcomes (
        {_OF_STATE}, request BLOB NOT NULL, made_at REAL NOT NULL, replaced INTEGER NOT NULL,
        seconds REAL NOT NULL, output TEXT, failure TEXT, detail TEXT NOT NULL,
        UNIQUE (state, request));
    CREATE TABLE IF NOT EXISTS scores (
        {_OF_STATE}, trial BLOB NOT NULL, value TEXT NOT NULL, UNIQUE (state, trial));
    PRAGMA user_version = {FORMAT};
    COMMIT;
"""


class Result(NamedTuple):
    """An outcome, when it was made, and whether it took the place of a failure."""

    made_at: float
    replaced: bool
    outcome: Outcome


class Results:
    """Each write is committed at once, so a killed process loses nothing that had finished."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection.execute
        self._connection = connection

    def states_of(self, system: str) -> dict[int, list[Fact]]:
        """Return the facts of each state kept for a system, newest state first."""
        states = self._sql("SELECT id FROM states WHERE system = ? ORDER BY id DESC", (system,))
        return {state: self.facts_of(state) for (state,) in states.fetchall()}

    def last_used(self, states: Iterable[int]) -> int:
        used_at = dict(self._sql("SELECT id, used_at FROM states").fetchall())
        return max(states, key=lambda state: used_at.get(state, 0))

    def facts_of(self, state: int) -> list[Fact]:
        rows = self._sql("SELECT subject, value FROM facts WHERE state = ?", (state,))
        return [Fact._make((*json.loads(subject), value)) for subject, value in rows]

    def use_state(self, system: str, state: int | None) -> int:
        """Mark a state as used, or start one, and drop those that have fallen out of use."""
        now = time.time()
        with self._connection:
            (used,) = self._sql(
                "INSERT INTO states VALUES (?, ?, ?) "
                "ON CONFLICT (id) DO UPDATE SET used_at = excluded.used_at RETURNING id",
                (state, system, now),
            ).fetchone()
            self._sql(
                "DELETE FROM states WHERE used_at < ? OR id IN "
                "(SELECT id FROM states WHERE system = ? ORDER BY used_at DESC LIMIT -1 OFFSET ?)",
                (now - DAYS_KEPT * 86400, system, STATES_KEPT),
            )
        return int(used)

    def add_facts(self, state: int, facts: Iterable[Fact]) -> None:
        """Add facts. A subject that gets two values can never match again, as is right."""
        with self._connection:
            for kind, name, value in facts:
                key = (state, json.dumps([kind, name]))
                if value is None:
                    self._sql("DELETE FROM facts WHERE state = ? AND subject = ?", key)
                else:
                    self._sql("INSERT OR IGNORE INTO facts VALUES (?, ?, ?)", (*key, value))

    def result(self, state: int, request: bytes) -> Result | None:
        row = self._sql(
            "SELECT made_at, replaced, seconds, output, failure, detail FROM outcomes "
            "WHERE state = ? AND request = ?",
            (state, request),
        ).fetchone()
        return Result(row[0], bool(row[1]), Outcome(*row[2:])) if row else None

    def add_result(self, state: int, request: bytes, result: Result) -> None:
        # An error's text may hold half a surrogate pair, which SQLite refuses.
        detail = result.outcome.detail.encode(errors="replace").decode()
        # If two runs race, the first result stands: a later one must not wash out a crash.
        with self._connection:
            self._sql(
                f"INSERT OR {'REPLACE' if result.replaced else 'IGNORE'} INTO outcomes "
                "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    state,
                    request,
                    result.made_at,
                    result.replaced,
                    *result.outcome._replace(detail=detail),
                ),
            )

    def score(self, state: int, trial: bytes) -> float | bool | None:
        query = "SELECT value FROM scores WHERE state = ? AND trial = ?"
        row = self._sql(query, (state, trial)).fetchone()
        value: float | bool | None = json.loads(row[0]) if row else None
        return value

    def add_score(self, state: int, trial: bytes, value: float | bool) -> None:
        with self._connection:
            self._sql(
                "INSERT OR IGNORE INTO scores VALUES (?, ?, ?)", (state, trial, json.dumps(value))
            )


@contextmanager
def open_results(store: Path) -> Iterator[Results]:
    """Open the file in a store's folder, making it if need be."""
    path = store / FILE_NAME
    try:
        path.touch(mode=0o600)  # It holds content.
        connection = sqlite3.connect(path, timeout=60, isolation_level="IMMEDIATE")
    except (OSError, sqlite3.Error) as error:
        raise OloproofError(f"{printable(str(path))}: cannot be opened: {error}.") from None
    try:
        _prepare(connection, path)
        yield Results(connection)
    except sqlite3.Error as error:
        raise OloproofError(
            f"{printable(str(path))}: {error}. If the disk is sound and has room, delete this "
            "file: it holds only results kept for reuse."
        ) from None
    finally:
        connection.close()


def _prepare(connection: sqlite3.Connection, path: Path) -> None:
    (found,) = connection.execute("PRAGMA user_version").fetchone()
    if found > FORMAT:
        raise OloproofError(
            f"{printable(str(path))} was written by a newer Oloproof. Upgrade to use it."
        )
    if found < FORMAT:
        connection.executescript(_SCHEMA)
    # Switching the journal does not wait for other runs. It is only for speed, and one will win.
    with suppress(sqlite3.OperationalError):
        connection.execute("PRAGMA journal_mode = WAL")
    connection.executescript("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")
