"""The index's rows on runs, and how each came about."""

import json
from dataclasses import asdict, replace
from datetime import UTC, datetime
from sqlite3 import Connection
from typing import Any

from oloproof.errors import InputError, quoted, suggest
from oloproof.events import Execution, Look
from oloproof.store.entries import RunEntry
lazy from oloproof.scores.run import Run

_ENTRIES = """SELECT run, time, name, tool, execution, cases, instruments
    FROM origins JOIN runs ON runs.id = origins.run"""
_NEWEST_FIRST = "ORDER BY seq DESC"
_NAMES_SUGGESTED = 200


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def insert(index: Connection, run: Run) -> None:
    instruments = json.dumps([asdict(instrument) for instrument in run.instruments.values()])
    index.execute(
        "INSERT OR IGNORE INTO runs VALUES (?, ?, ?)", (run.id, len(run.cases), instruments)
    )
    execution = execution_of(index, run.id, run.execution)
    index.execute(
        "INSERT INTO origins (run, time, name, tool, execution) VALUES (?, ?, ?, ?, ?)",
        (run.id, now(), run.name, run.tool, json.dumps(asdict(execution)) if execution else None),
    )


def delete(index: Connection, run_id: str) -> None:
    index.execute("DELETE FROM runs WHERE id = ?", (run_id,))


def holds(index: Connection, run_id: str) -> bool:
    return index.execute("SELECT 1 FROM runs WHERE id = ?", (run_id,)).fetchone() is not None


def execution_of(index: Connection, run_id: str, new: Execution | None) -> Execution | None:
    """Carry forward what importing or running the same content again must not wash out."""
    query = f"SELECT execution FROM origins WHERE run = ? {_NEWEST_FIRST} LIMIT 1"
    (stored,) = index.execute(query, (run_id,)).fetchone() or (None,)
    old = _execution(stored)
    if new and old and not new.look and old.look and not old.look.cases_left:
        return replace(new, look=old.look)
    return new or old


def newest(index: Connection, limit: int | None, offset: int) -> list[RunEntry]:
    is_newest = "seq = (SELECT max(seq) FROM origins AS later WHERE later.run = origins.run)"
    return _entries(index, f"WHERE {is_newest}", limit=limit, offset=offset)


def history(index: Connection, run_id: str, limit: int | None) -> list[RunEntry]:
    return _entries(index, "WHERE run = ?", run_id, limit=limit)


def find(index: Connection, reference: str) -> RunEntry:
    """Take a whole ID first, then `latest`, then a name, then a prefix."""
    found = (
        _entries(index, "WHERE run = ?", reference, limit=1)
        or (reference == "latest" and _entries(index, "", limit=1))
        or _entries(index, "WHERE name = ?", reference, limit=1)
    )
    if found:
        return found[0]
    if run_id := by_prefix(index, "runs", "run_", reference):
        return find(index, run_id)
    query = f"SELECT name FROM origins WHERE name NOT NULL {_NEWEST_FIRST} LIMIT {_NAMES_SUGGESTED}"
    names = dict.fromkeys(name for (name,) in index.execute(query))
    advice = suggest(reference, names) if names else "The store is empty."
    raise InputError(
        f"No stored run is called {quoted(reference)}. {advice} To store a scores file, use "
        "`oloproof scores import`."
    )


def by_prefix(index: Connection, table: str, family: str, reference: str) -> str | None:
    """Return the one ID that starts so, with or without its `family`, such as `run_`."""
    digits = reference.removeprefix(family)
    query = f"SELECT id FROM {table} WHERE id >= ? AND id < ? LIMIT 2"
    ids = index.execute(query, (family + digits, f"{family}{digits}~")).fetchall() if digits else []
    if len(ids) > 1:
        raise InputError(f"Several IDs start with {quoted(reference)}. Give more of it.")
    return ids[0][0] if ids else None


def _entries(
    index: Connection, where: str, *values: Any, limit: int | None = None, offset: int = 0
) -> list[RunEntry]:
    query = f"{_ENTRIES} {where} {_NEWEST_FIRST} LIMIT ? OFFSET ?"
    return [
        RunEntry(
            id=run,
            time=time,
            name=name,
            tool=tool,
            execution=_execution(execution),
            cases=cases,
            instruments=json.loads(instruments),
        )
        for run, time, name, tool, execution, cases, instruments in index.execute(
            query, (*values, -1 if limit is None else limit, offset)
        )
    ]


def _execution(text: str | None) -> Execution | None:
    if text is None:
        return None
    fields = json.loads(text)
    look = fields["look"] and Look(**fields["look"])
    return Execution(**fields | {"measured": tuple(fields["measured"]), "look": look})
