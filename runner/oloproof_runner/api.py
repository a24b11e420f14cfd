"""Runs a project file from end to end."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from oloproof import (
    Event,
    Look,
    Note,
    Policy,
    Progress,
    Run,
    Store,
    check,
    compare,
    read_policy,
    run_from_events,
)
from oloproof_runner.background import in_background
from oloproof_runner.engine import Engine
from oloproof_runner.looks import looks_at
from oloproof_runner.project import Project
from oloproof_runner.source import RunOptions


def run_project(
    project: str | os.PathLike[str] = "oloproof.yaml",
    *,
    policy: str | os.PathLike[str] | Policy | dict[str, Any] | None = None,
    baseline: Run | None = None,
    store: str | os.PathLike[str] | None = None,
    fresh: bool = False,
    retry_failed: bool = False,
    scheduler: str | None = None,
    on_progress: Callable[[Progress], None] | None = None,
) -> Run:
    """Run a project file and return the run, which is neither stored nor decided.

    A `policy` or `baseline` that the run could not be decided with is refused before any call.
    The policy may also stop the run early. `store` is the folder that keeps results for reuse.
    """
    options = RunOptions(
        project=Path(project), fresh=fresh, retry_failed=retry_failed, scheduler=scheduler
    )
    rules = None if policy is None else read_policy(policy)
    read = Project.read(options.project)

    def events() -> Iterator[Event]:
        for event in project_events(read, options, Store.at(store), rules, baseline):
            if on_progress and isinstance(event, Progress):
                on_progress(event)
            yield event

    return run_from_events(events(), name=read.run_name)


def project_events(
    project: Project,
    options: RunOptions,
    store: Store,
    policy: Policy | None = None,
    baseline: Run | None = None,
) -> Iterator[Event]:
    """Run a project, yielding its progress and then its scores."""
    folder = store.folder.resolve()
    engine = Engine(project, options, folder)
    tally, ids = engine.tally, engine.dataset.ids
    stopping = policy if policy and policy.early_stopping and baseline is None else None

    async def execute() -> Look | None:
        async with engine.running():
            if stopping is None:
                await engine.take(range(len(ids)))
                return None
            for positions, look in looks_at(ids, stopping):
                await engine.take(positions)
                so_far = run_from_events(tally.events(look), name=project.run_name)
                if check(so_far, stopping, labels=store.labels()).settled:
                    break
            return look

    with closing(engine.dataset):
        # Calls cost money, so a misspelt metric or a changed evaluator is caught before them.
        if baseline or policy:
            unscored = run_from_events(tally.outline(), name=project.run_name)
            if baseline:
                compare(baseline, unscored, policy)
            elif policy:
                check(unscored, policy)
        if policy:
            policy.groups_of(ids)
        store.create()
        look = yield from in_background(execute(), lambda: Progress(tally.done, len(ids)))
    yield from tally.events(look)
    yield from tally.notes(folder)
    yield from map(Note, engine.notes)
    if (repeated := engine.dataset.repeated_inputs) and not (policy and policy.group_by):
        yield Note(
            f"The input of {repeated:,} of {len(ids):,} cases is a copy of another's. If they are "
            "repeats, they overstate the evidence: group them with group_by."
        )
    if look and look.cases_left:
        yield Note(f"Stopped after {tally.done:,} of {len(ids):,} cases: the gate was settled.")
    elif policy and policy.early_stopping and baseline:
        yield Note("Every case was run, since early stopping does not apply to a comparison.")
