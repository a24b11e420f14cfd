"""`oloproof pipeline`."""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from pydantic import ConfigDict

from oloproof.cli import options as o
from oloproof.cli.console import new_app
from oloproof.cli.deciding import Job
from oloproof.cli.inputs import JobFile, gather, prepare
from oloproof.documents import read_document
from oloproof.egress.door import Delivery
from oloproof.errors import InputError
from oloproof.models import Model

app = new_app()


class SinkEntry(Model):
    """A sink's name, beside options that the sink itself checks."""

    model_config = ConfigDict(extra="allow")

    sink: str


class PipelineFile(JobFile):
    version: Literal[1] = 1
    baseline: Any = None
    candidate: Any
    policy: Path | None = None
    sinks: tuple[SinkEntry, ...] = ()


@app.command()
def pipeline(
    file: Annotated[Path, typer.Argument(help="The runs, the policy and the sinks.")],
    base_policy: o.BasePolicyOption = None,
    as_json: o.JsonOption = False,
    summary: o.SummaryOption = None,
    html: o.HtmlOption = None,
    store: o.StoreOption = None,
) -> None:
    """Get the runs, decide, and send the result, all as one file says. Exits as the gate does."""
    document, folder = read_document(file, PipelineFile), file.parent
    # A key left empty is a fault, and no reason to skip the gate or the comparison.
    given = document.model_fields_set
    if "policy" in given and document.policy is None:
        raise InputError(
            f"{document.lines('policy').at()}: name the policy file, or remove the key."
        )
    # As with `run` and `select`: a forgotten key must not turn a gate into a success.
    policy = folder / document.policy if document.policy else o.policy_beside(file)
    job = Job(
        policy=policy,
        base_policy=base_policy,
        store=store,
        as_json=as_json,
        summary=summary,
        html=html,
    )
    for index, entry in enumerate(document.sinks):
        lines, options = document.lines("sinks", index), entry.model_extra or {}
        job.deliveries.append(
            Delivery(entry.sink, options, store=job.store, folder=folder, lines=lines)
        )
    sides = [side for side in ("baseline", "candidate") if side in given]
    prepared = [prepare(getattr(document, s), document.lines(s), folder, job) for s in sides]
    job.decide(*gather(prepared, job))
