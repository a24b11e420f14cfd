"""`oloproof gate`."""

from oloproof.cli import options as o
from oloproof.cli.console import new_app
from oloproof.cli.deciding import Job

app = new_app()


@app.command()
def gate(
    run: o.RunArgument,
    policy: o.RequiredPolicyOption,
    base_policy: o.BasePolicyOption = None,
    as_json: o.JsonOption = False,
    summary: o.SummaryOption = None,
    html: o.HtmlOption = None,
    store: o.StoreOption = None,
) -> None:
    """Decide a policy's run rules on one stored run."""
    job = Job(
        policy=policy,
        base_policy=base_policy,
        store=store,
        as_json=as_json,
        summary=summary,
        html=html,
    )
    job.decide([job.load(run)])
