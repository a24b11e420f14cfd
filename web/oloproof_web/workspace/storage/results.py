"""A project's reports and selections, and the policies that its runs were decided under."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Literal, NamedTuple

from sqlalchemy import ColumnElement, Connection, insert, select

from oloproof import ResultEntry, digest_of
from oloproof.render import Step, headline
from oloproof_html.report import local_steps
from oloproof_web.workspace.storage.projects import Member
from oloproof_web.workspace.storage.tables import accounts, decided, now, results, runs
from oloproof_workspace.wire import Manifest

Kind = Literal["report", "selection"]


class StoredResult(NamedTuple):
    """A result. `other_policies` counts those that its candidates were also decided under."""

    key: int
    project: int
    entry: ResultEntry
    manifest: Manifest
    sent_by: str
    other_policies: int

    @property
    def steps(self) -> list[Step]:
        """What to do next, with each run under the ID that its sender knows it by."""
        local_ids = {run.id: run.local_id for run in self.manifest.runs}
        return local_steps(self.manifest.record, local_ids)


def entry_of(manifest: Manifest) -> ResultEntry:
    names = tuple(run.name or run.id for run in manifest.runs)
    if (selection := manifest.selection) is not None:
        result_id, answer = selection.id, selection.sentences[0]
        return ResultEntry(
            id=result_id, time=now(), names=names, verdict=selection.outcome, headline=answer
        )
    assert manifest.report is not None
    report = manifest.report
    inputs = manifest.model_dump(
        mode="json", include={"runs": True, "labels": True, "report": {"loosened"}}
    )
    return ResultEntry(
        id=f"rep_{digest_of([inputs, report.policy and report.policy.digest])[:32]}",
        time=now(),
        names=names,
        verdict=report.gate.verdict if report.gate else None,
        headline=headline(report),
    )


def add(
    db: Connection, by: Member, entry: ResultEntry, manifest: Manifest, candidates: Iterable[int]
) -> None:
    """Keep a result, and record its candidates, by their keys, as decided under its policy."""
    policy = manifest.record.policy
    row = {
        "project": by.project,
        "account": by.account,
        "id": entry.id,
        "kind": _kind_of(manifest),
        "policy": policy.digest if policy else None,
        "entry": entry.model_dump_json(),
        "manifest": manifest.model_dump_json(),
    }
    key = db.execute(insert(results).returning(results.c.key), row).scalar_one()
    db.execute(insert(decided), [{"result": key, "run": run} for run in set(candidates)])


def holds(db: Connection, member: Member, result_id: str) -> bool:
    return db.scalar(select(results.c.key).where(_is(member, result_id))) is not None


def policies_of(db: Connection, project: int, manifest: Manifest) -> list[set[str]]:
    """Return the policies that each of a result's candidates is on record under.

    Hashing or withholding gives the same scores a new ID, so a run is known by its local one too.
    """
    ids = {run_id for run in manifest.candidates for run_id in (run.id, run.local_id)}
    query = (
        select(runs.c.id, runs.c.local_id, results.c.policy)
        .select_from(runs.join(decided).join(results))
        .where(runs.c.project == project, runs.c.id.in_(ids) | runs.c.local_id.in_(ids))
        .where(results.c.kind == _kind_of(manifest), results.c.policy.is_not(None))
    )
    policies = defaultdict[str, set[str]](set)
    for run_id, local_id, policy in db.execute(query.distinct()):
        policies[run_id].add(policy)
        policies[local_id].add(policy)
    return [policies[run.id] | policies[run.local_id] for run in manifest.candidates]


def newest(
    db: Connection, member: Member, kind: Kind, limit: int, offset: int
) -> list[ResultEntry]:
    query = select(results.c.entry).filter_by(project=member.project, kind=kind)
    entries = db.scalars(query.order_by(results.c.key.desc()).limit(limit).offset(offset))
    return [ResultEntry.model_validate_json(entry) for entry in entries]


def every(db: Connection) -> list[int]:
    """List the key of each result in the workspace."""
    return list(db.scalars(select(results.c.key)))


def find(db: Connection, member: Member, result_id: str) -> StoredResult | None:
    key = db.scalar(select(results.c.key).where(_is(member, result_id)))
    return None if key is None else load(db, key)


def load(db: Connection, key: int) -> StoredResult:
    query = select(results, accounts.c.name).join(accounts).where(results.c.key == key)
    row = db.execute(query).one()
    manifest = Manifest.model_validate_json(row.manifest)
    policies = set[str]().union(*policies_of(db, row.project, manifest))
    return StoredResult(
        key,
        row.project,
        ResultEntry.model_validate_json(row.entry),
        manifest,
        row.name,
        other_policies=len(policies - {row.policy}) if row.policy else 0,
    )


def _kind_of(manifest: Manifest) -> Kind:
    return "selection" if manifest.selection is not None else "report"


def _is(member: Member, result_id: str) -> ColumnElement[bool]:
    return (results.c.project == member.project) & (results.c.id == result_id)
