"""`oloproof plan`."""

from pathlib import Path
from typing import Annotated

import typer

from oloproof import api
from oloproof.cli import options as o
from oloproof.cli.console import new_app, say
from oloproof.cli.deciding import Job
from oloproof.cli.inputs import SCORES_SUFFIXES

app = new_app()


@app.command()
def plan(
    policy: o.RequiredPolicyOption,
    runs: o.SidesArgument = None,
    baseline: o.BaselineOption = None,
    candidate: o.CandidateOption = None,
    effect: Annotated[
        float | None,
        typer.Option(
            help="The true gain to plan for, in the metric's units; with one run, the true lead "
            "over each threshold. Default: what was observed."
        ),
    ] = None,
    as_json: o.JsonOption = False,
    store: o.StoreOption = None,
) -> None:
    """Say how many cases would give each rule an 80% chance of passing.

    Each side is a stored run or a scores file.
    """
    job = Job(policy=policy, store=store, as_json=as_json)
    *before, after = (
        Path(side) if side.lower().endswith(SCORES_SUFFIXES) else job.load(side)
        for side in o.sides_of(runs, baseline, candidate)
    )
    labels = job.store.labels()
    answer = api.plan(
        after, policy, baseline=next(iter(before), None), effect=effect, labels=labels
    )
    job.say(job.terminal.plan(answer))
    if as_json:
        say(answer.model_dump_json(indent=2))
