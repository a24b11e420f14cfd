"""The sentences about judges."""

from collections.abc import Iterator

from oloproof.errors import printable
from oloproof.judges.standing import Standing
from oloproof.render.steps import Invocation, Step


def standing_sentence(standing: Standing) -> str:
    """Say whether an evaluator can be relied on."""
    criterion = printable(standing.criterion)
    if standing.status == "measured":
        return f"{criterion} is measured, so there is no judge to check."
    return f"The evaluator of {criterion} has not been checked against people's labels."


def judge_steps(standing: Standing, run_id: str, invocation: Invocation) -> Iterator[Step]:
    """Say what would let the rules on an untrusted evaluator decide."""
    criterion = printable(standing.criterion)
    export = ("labels", "export", run_id, "--criterion", standing.criterion, "--sample", "60")
    yield Step(
        f"Have a person label a blind sample of {criterion}:",
        invocation.command(*export, "--out", "sample.csv"),
    )
    if not standing.judge:
        yield Step(
            f"Or, if no model judges {criterion}, say so in the policy: "
            f"metrics: {{{criterion}: {{measured: true}}}}"
        )
