"""Makes a result again from scores. The workspace believes nothing that this does not give."""

from collections.abc import Mapping
from dataclasses import replace

from oloproof import Dossier, InputError, Labels, OloproofError, Run, Upload, printable
from oloproof_web.workspace.storage import results, runs
from oloproof_web.workspace.storage.database import Database
from oloproof_workspace.sameness import first_difference
from oloproof_workspace.wire import Manifest


def made_again(
    database: Database, project: int, manifest: Manifest, sent: Mapping[str, Run]
) -> Dossier:
    """Ask the manifest's question of the runs `sent` and the project's own, or refuse."""
    scores = dict(sent)
    with database.reading() as db:
        held = runs.held(db, project, (run.id for run in manifest.runs))
        for run_id in dict.fromkeys(run.id for run in manifest.runs if run.id not in sent):
            if run_id not in held:
                raise InputError(f"It names {run_id}, which this project does not hold.")
            scores[run_id] = runs.load(db, held[run_id], run_id)
    named = tuple(
        replace(scores[run.id], name=run.name, tool=run.tool, execution=run.execution)
        for run in manifest.runs
    )
    labels = Labels.read(Upload("the labels", manifest.labels.encode()))
    made = Dossier(manifest.record, named, labels).remade()
    if field := first_difference(manifest.record, made.record):
        raise InputError(
            f"Its runs and policy do not give this result: {printable(field)} differs. If it was "
            "not edited, decide again with the release of Oloproof that the workspace runs."
        )
    return made


def audit(database: Database) -> tuple[int, int, list[str]]:
    """Count the runs and results in a workspace, and list what is wrong with any."""
    faults = []
    with database.reading() as db:
        every_run, every_result = runs.every(db), results.every(db)
        for key, run_id in every_run:
            try:
                runs.load(db, key, run_id)
            except OloproofError as error:
                faults.append(str(error))
        for result in (results.load(db, key) for key in every_result):
            try:
                made_again(database, result.project, result.manifest, {})
            except OloproofError as error:
                faults.append(f"{result.entry.id}: {error}")
    return len(every_run), len(every_result), faults
