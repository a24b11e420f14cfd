"""`oloproof evaluators`."""

from typing import Annotated

import typer

from oloproof.cli import options as o
from oloproof.cli.console import new_app, say, say_json
from oloproof.labelling import Labelling
from oloproof.render.judges import judge_steps, standing_sentence
from oloproof.render.runs import instrument_text
from oloproof.render.steps import Invocation
from oloproof.render.terminal import Terminal, aligned

app = new_app("List, validate or retire judges.")

EvaluatorArgument = Annotated[
    str,
    typer.Argument(metavar="EVALUATOR", help="Its ID, a unique prefix, or its criterion."),
]
ByOption = Annotated[str, typer.Option("--by", metavar="NAME", help="Who signs.")]
_NOT_VALIDATED = 3


@app.command("list")
def list_evaluators(
    policy: o.PolicyOption = None, as_json: o.JsonOption = False, store: o.StoreOption = None
) -> None:
    """List the evaluators that are stored or labelled, with the standing of each."""
    judges = Labelling(store).evaluators(policy)
    if as_json:
        say_json(evaluators=judges)
    elif not judges:
        say("No evaluators are known. Import a run with: oloproof scores import FILE")
    else:
        rows = (
            (
                judge.evaluator,
                judge.criterion,
                judge.status,
                f"{sum(audit.labelled for audit in judge.audits):,}",
                instrument_text(judge.instrument),
            )
            for judge in judges
        )
        say("\n".join(aligned([("ID", "Criterion", "Standing", "Labels", "Evaluator"), *rows])))


@app.command()
def validate(
    evaluator: EvaluatorArgument,
    by: ByOption,
    policy: o.PolicyOption = None,
    as_json: o.JsonOption = False,
    store: o.StoreOption = None,
) -> None:
    """Check an evaluator against people's labels, and sign. Exits 3 unless it is validated."""
    judge = Labelling(store).validate(evaluator, by=by, policy=policy)
    if as_json:
        say_json(**dict(judge), validated=judge.trusted)
    else:
        steps = judge_steps(judge, judge.run or "RUN", Invocation(policy, store))
        say("\n".join([str(judge), *Terminal().steps(steps)]))
    raise typer.Exit(0 if judge.trusted else _NOT_VALIDATED)


@app.command()
def retire(
    evaluator: EvaluatorArgument,
    by: ByOption,
    as_json: o.JsonOption = False,
    store: o.StoreOption = None,
) -> None:
    """Stop relying on an evaluator, for good."""
    judge = Labelling(store).retire(evaluator, by=by)
    if as_json:
        say_json(**dict(judge))
    else:
        say(f"{judge.evaluator}: {standing_sentence(judge)}")
