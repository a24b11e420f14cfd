"""`oloproof run`."""

from pathlib import Path
from typing import Annotated

import typer

from oloproof import cli, printable
from oloproof_runner.api import run_project
from oloproof_runner.source import RunOptions

app = cli.new_app()

_HELP = {name: field.description for name, field in RunOptions.model_fields.items()}


@app.command()
def run(
    project: Annotated[Path, typer.Argument(metavar="PROJECT", help=_HELP["project"])] = Path(
        "oloproof.yaml"
    ),
    policy: cli.PolicyOption = None,
    baseline: Annotated[
        str | None, typer.Option(metavar="RUN", help="A stored run to compare with.")
    ] = None,
    fresh: Annotated[bool, typer.Option("--fresh", help=_HELP["fresh"])] = False,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help=_HELP["retry_failed"])
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help=_HELP["scheduler"])
    ] = None,
    base_policy: cli.BasePolicyOption = None,
    as_json: cli.JsonOption = False,
    summary: cli.SummaryOption = None,
    html: cli.HtmlOption = None,
    store: cli.StoreOption = None,
) -> None:
    """Run a system over its dataset, score it, and gate it, by default under release.yaml."""
    job = cli.Job(
        policy=policy or cli.policy_beside(project),
        base_policy=base_policy,
        store=store,
        as_json=as_json,
        summary=summary,
        html=html,
    )
    before = None if baseline is None else job.load(baseline)
    with cli.progress_display(project.stem) as on_progress:
        made = run_project(
            project,
            policy=job.policy,
            baseline=before,
            store=job.store.folder,
            fresh=fresh,
            retry_failed=retry_failed,
            scheduler=scheduler,
            on_progress=on_progress,
        )
    for note in made.notes:
        job.note(printable(note))
    job.decide([before, made] if before else [made], new=[made])
