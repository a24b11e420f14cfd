"""The index's rows on reports and selections, and the runs that each decided."""

import json
from sqlite3 import Connection
from typing import Literal

from oloproof.errors import InputError, quoted
from oloproof.models import digest_of
from oloproof.store.entries import ResultEntry
from oloproof.store.run_rows import by_prefix, now
lazy from oloproof.api import Report, Selection
lazy from oloproof.dossier import Dossier
lazy from oloproof.render.reports import headline

Kind = Literal["report", "selection"]

_FAMILIES = {"report": "rep_", "selection": "sel_"}


def insert(index: Connection, dossier: Dossier) -> str:
    """Keep a result. A report replaces the earlier one on the same runs under the same policy."""
    record = dossier.record
    policy = record.policy.digest if record.policy else None
    run_ids = [run.id for run in dossier.runs]
    row: dict[str, str | None]
    if isinstance(record, Selection):
        result_id, names = record.id, [candidate.name for candidate in record.candidates]
        row = {"kind": "selection", "verdict": record.outcome, "headline": record.sentences[0]}
    else:
        result_id = f"rep_{digest_of([run_ids, policy])[:32]}"
        names = [run.name or run.id for run in record.runs]
        verdict = record.gate.verdict if record.gate else None
        row = {"kind": "report", "verdict": verdict, "headline": headline(record)}
        row["record"] = record.model_dump_json()
    row |= {"id": result_id, "time": now(), "names": json.dumps(names), "policy": policy}
    delete(index, result_id)
    index.execute(f"INSERT INTO results ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
    index.executemany("INSERT INTO decided VALUES (?, ?)", [(result_id, r) for r in set(run_ids)])
    return result_id


def delete(index: Connection, result_id: str) -> None:
    index.execute("DELETE FROM results WHERE id = ?", (result_id,))


def newest(
    index: Connection, kind: Kind, limit: int | None = None, offset: int = 0, run: str | None = None
) -> list[ResultEntry]:
    source = "decided CROSS JOIN results ON id = result AND run = :run" if run else "results"
    rows = index.execute(
        f"SELECT id, time, names, verdict, headline FROM {source} WHERE kind = :kind "
        "ORDER BY seq DESC LIMIT :limit OFFSET :offset",
        {"run": run, "kind": kind, "limit": -1 if limit is None else limit, "offset": offset},
    )
    return [
        ResultEntry(id=id_, time=time, names=json.loads(names), verdict=verdict, headline=answer)
        for id_, time, names, verdict, answer in rows
    ]


def find(index: Connection, reference: str, kind: Kind) -> str:
    if reference == "latest" and (entries := newest(index, kind, 1, 0)):
        return entries[0].id
    if result_id := by_prefix(index, "results", _FAMILIES[kind], reference):
        return result_id
    advice = " Save one with `oloproof select --save`." if kind == "selection" else ""
    raise InputError(f"No saved {kind} has the ID {quoted(reference)}.{advice}")


def report(index: Connection, report_id: str) -> Report:
    (record,) = index.execute("SELECT record FROM results WHERE id = ?", (report_id,)).fetchone()
    return Report.model_validate_json(record)
