"""`oloproof compare`."""

from oloproof.cli import options as o
from oloproof.cli.console import new_app
from oloproof.cli.deciding import Job
from oloproof.errors import InputError

app = new_app()


@app.command()
def compare(
    runs: o.SidesArgument = None,
    baseline: o.BaselineOption = None,
    candidate: o.CandidateOption = None,
    policy: o.PolicyOption = None,
    base_policy: o.BasePolicyOption = None,
    changed: o.ChangedOption = False,
    as_json: o.JsonOption = False,
    summary: o.SummaryOption = None,
    html: o.HtmlOption = None,
    store: o.StoreOption = None,
) -> None:
    """Compare two stored runs, case by case, as candidate minus baseline."""
    sides = o.sides_of(runs, baseline, candidate)
    if len(sides) < 2:
        raise InputError("Name a baseline and a candidate. For one run, use `oloproof gate`.")
    job = Job(
        policy=policy,
        base_policy=base_policy,
        store=store,
        as_json=as_json,
        summary=summary,
        html=html,
        changed=changed,
    )
    job.decide([job.load(side) for side in sides])
