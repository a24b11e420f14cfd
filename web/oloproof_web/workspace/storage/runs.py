"""A project's runs."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple, Self

import polars as pl
from sqlalchemy import Connection, insert, select

from oloproof import OloproofError, Report, Run, RunEntry, read_scores, scores_frame
from oloproof_web.workspace.storage.projects import Member
from oloproof_web.workspace.storage.tables import accounts, now, runs, scores


@dataclass(frozen=True)
class NewRun:
    """A run made ready to store, so that no transaction waits while it is encoded."""

    entry: RunEntry
    local_id: str
    checked: str | None
    parquet: bytes

    @classmethod
    def of(cls, run: Run, local_id: str, checked: Report | None) -> Self:
        entry = RunEntry(
            id=run.id,
            time=now(),
            name=run.name,
            tool=run.tool,
            execution=run.execution,
            cases=len(run.cases),
            instruments=tuple(run.instruments.values()),
        )
        parquet = io.BytesIO()
        scores_frame(run).write_parquet(parquet, statistics=False)
        record = None if checked is None else checked.model_dump_json()
        return cls(entry, local_id, record, parquet.getvalue())


class StoredRun(NamedTuple):
    """All about a run but its scores. `checked` is None if it stopped early."""

    entry: RunEntry
    checked: Report | None
    local_id: str
    sent_by: str


def add(db: Connection, by: Member, run: NewRun) -> int:
    row = {
        "project": by.project,
        "account": by.account,
        "id": run.entry.id,
        "local_id": run.local_id,
        "entry": run.entry.model_dump_json(),
        "checked": run.checked,
    }
    key: int = db.execute(insert(runs).returning(runs.c.key), row).scalar_one()
    db.execute(insert(scores), {"run": key, "parquet": run.parquet})
    return key


def held(db: Connection, project: int, run_ids: Iterable[str]) -> dict[str, int]:
    """Return the key of each of these runs that the project holds."""
    query = select(runs.c.id, runs.c.key).where(runs.c.project == project)
    return {row.id: row.key for row in db.execute(query.where(runs.c.id.in_(set(run_ids))))}


def load(db: Connection, key: int, run_id: str) -> Run:
    """Read a run's scores. Its ID is worked out again, so no damage can pass for scores."""
    parquet = db.execute(select(scores.c.parquet).where(scores.c.run == key)).scalar_one()
    try:
        run = read_scores(pl.read_parquet(parquet))
    except OloproofError, pl.exceptions.PolarsError, pl.exceptions.PanicException:
        run = None
    if run is None or run.id != run_id:
        raise OloproofError(f"The workspace's copy of {run_id} is damaged. Restore a backup.")
    return run


def every(db: Connection) -> list[tuple[int, str]]:
    """List the key and ID of each run in the workspace."""
    return [(row.key, row.id) for row in db.execute(select(runs.c.key, runs.c.id))]


def newest(db: Connection, member: Member, limit: int, offset: int) -> list[RunEntry]:
    query = select(runs.c.entry).where(runs.c.project == member.project)
    entries = db.scalars(query.order_by(runs.c.key.desc()).limit(limit).offset(offset))
    return [RunEntry.model_validate_json(entry) for entry in entries]


def find(db: Connection, member: Member, run_id: str) -> StoredRun | None:
    query = select(runs, accounts.c.name).join(accounts)
    row = db.execute(query.where(runs.c.project == member.project, runs.c.id == run_id)).first()
    if row is None:
        return None
    checked = Report.model_validate_json(row.checked) if row.checked else None
    return StoredRun(RunEntry.model_validate_json(row.entry), checked, row.local_id, row.name)
