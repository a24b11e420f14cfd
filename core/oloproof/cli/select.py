"""`oloproof select`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import typer
from pydantic import Field

from oloproof import api
from oloproof.cli import options as o
from oloproof.cli.console import new_app
from oloproof.cli.deciding import Job
from oloproof.cli.inputs import JobFile, gather, prepare
from oloproof.documents import read_document
from oloproof.dossier import Dossier
from oloproof.files import name_of
from oloproof.models import Model
from oloproof.policy.model import Name
from oloproof.selection.choose import CANDIDATES_LIMIT, check_selectable
from oloproof.selection.records import Objective

app = new_app()


class Choice(Model):
    candidates: dict[Name, Any] = Field(min_length=1, max_length=CANDIDATES_LIMIT)
    objective: Objective


class SelectionFile(JobFile):
    version: Literal[1] = 1
    select: Choice


@app.command()
def select(
    file: Annotated[Path, typer.Argument(help="The candidates and the objective.")] = Path(
        "select.yaml"
    ),
    policy: o.PolicyOption = None,
    save: Annotated[bool, typer.Option("--save", help="Keep the selection as a bundle.")] = False,
    as_json: o.JsonOption = False,
    summary: o.SummaryOption = None,
    html: o.HtmlOption = None,
    store: o.StoreOption = None,
) -> None:
    """Choose the best candidate that proves every rule, by default those of release.yaml."""
    document = read_document(file, SelectionFile)
    candidates, objective = document.select.candidates, document.select.objective
    policy = policy or o.policy_beside(file) or file.with_name("release.yaml")
    job = Job(policy=policy, store=store, as_json=as_json, summary=summary, html=html)
    assert job.policy is not None
    check_selectable(job.policy, objective)
    prepared = [
        prepare(entry, document.lines("select", "candidates", name), file.parent, job)
        for name, entry in candidates.items()
    ]
    runs, new = gather(prepared, job)
    named = {
        name: replace(job.store.recognise(run), name=name)
        for name, run in zip(candidates, runs, strict=True)
    }
    labels = job.store.labels()
    selection = api.select(named, objective, job.policy, labels=labels)
    dossier = Dossier(selection, tuple(named[c.name] for c in selection.candidates), labels)
    if new:
        job.store.add(new)
    if save:
        folder = job.store.bundle_folder(job.store.save(dossier))
        job.finish(dossier, f"Saved as {name_of(folder)}.")
    job.finish(dossier)
