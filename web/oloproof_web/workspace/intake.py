"""Takes in a push or an upload, in a worker process: all of it in one transaction, or none."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from sqlalchemy import Connection

from oloproof import (
    Dossier,
    InputError,
    Report,
    Run,
    Upload,
    check,
    compare,
    quoted,
    read_policy,
    read_scores,
)
from oloproof_web.workspace.derive import made_again
from oloproof_web.workspace.storage import projects, results, runs
from oloproof_web.workspace.storage.database import Database
from oloproof_web.workspace.storage.projects import Member
from oloproof_workspace.wire import Manifest, manifest_of, read_files, read_manifest


class Kept(NamedTuple):
    """A run or a result, the project's section that shows it, and whether it is new there."""

    id: str
    section: str
    new: bool


class Received(NamedTuple):
    """An uploaded file: the user's name for it, and where it waits."""

    name: str
    path: Path

    def read(self) -> Upload:
        return Upload(self.name, self.path.read_bytes())


def take_push(database: Database, by: Member, body: Path) -> Kept:
    with body.open("rb") as stream:
        claimed = read_manifest(stream)
        sent = {run_id: _run(run_id, file) for run_id, file in read_files(stream, claimed)}
    made = made_again(database, by.project, claimed, sent)
    local_ids = {run.id: run.local_id for run in claimed.runs}
    return _keep(database, by, made, local_ids, new_policy=claimed.new_policy)


def take_upload(database: Database, by: Member, files: Mapping[str, Received]) -> Kept:
    policy = read_policy(files["policy"].read()) if "policy" in files else None
    sides = [read_scores(files[side].read()) for side in ("baseline", "candidate") if side in files]
    report = compare(sides[0], sides[1], policy) if len(sides) == 2 else check(sides[0], policy)
    return _keep(database, by, Dossier(report, tuple(sides)), {run.id: run.id for run in sides})


def _run(claimed_id: str, file: bytes) -> Run:
    run = read_scores(Upload(f"{claimed_id}.csv", file))
    if run.id != claimed_id:
        raise InputError(f"The scores sent as {claimed_id} are not that run's. Push it again.")
    return run


def _keep(
    database: Database,
    by: Member,
    made: Dossier,
    local_ids: Mapping[str, str],
    *,
    new_policy: bool = False,
) -> Kept:
    manifest = manifest_of(made, local_ids)
    entry = results.entry_of(manifest)
    with database.reading() as db:
        held = runs.held(db, by.project, local_ids)
    unheld = {run.id: run for run in made.runs if run.id not in held}.values()
    new_runs = [runs.NewRun.of(run, local_ids[run.id], _checked(run, made)) for run in unheld]
    with database.writing() as db:
        projects.lock(db, by.project)
        held = runs.held(db, by.project, local_ids)  # Another push may have come between.
        added = {r.entry.id: runs.add(db, by, r) for r in new_runs if r.entry.id not in held}
        if _is_a_run_alone(made):
            return Kept(made.runs[0].id, "runs", new=bool(added))
        if manifest.selection is not None and not new_policy:
            _require_same_policy(db, by.project, manifest)
        is_new = not results.holds(db, by, entry.id)
        if is_new:
            keys = held | added
            results.add(db, by, entry, manifest, (keys[run.id] for run in manifest.candidates))
    return Kept(entry.id, "candidates" if manifest.selection is not None else "comparisons", is_new)


def _is_a_run_alone(made: Dossier) -> bool:
    return len(made.runs) == 1 and made.record.policy is None


def _checked(run: Run, made: Dossier) -> Report | None:
    """Bound a run's metrics for its page. One that stopped early has none of its own."""
    if _is_a_run_alone(made) and isinstance(made.record, Report):
        return made.record
    look = run.execution.look if run.execution else None
    return None if look and look.cases_left else check(run)


def _require_same_policy(db: Connection, project: int, manifest: Manifest) -> None:
    """Refuse a bar that was moved once the scores were known, unless the push owns up to it."""
    policy = manifest.record.policy
    assert policy is not None
    on_record = results.policies_of(db, project, manifest)
    for run, policies in zip(manifest.runs, on_record, strict=True):
        if policies and policy.digest not in policies:
            name = quoted(run.name or run.id)
            raise InputError(
                f"This project holds {name} as decided under another policy. If the policy "
                "changed on purpose, push with --new-policy, and its pages will say so."
            )
