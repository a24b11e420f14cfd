"""The sentences about a whole check or comparison."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from oloproof.errors import printable, quoted
from oloproof.evidence.changes import Change
from oloproof.judges.standing import Standing
from oloproof.policy.judged import suspected_bias
from oloproof.policy.records import Decision, Gate, Metric, ReportRecord, RunSummary
from oloproof.render.figures import counted, level_text, listed
from oloproof.render.judges import judge_steps, label_steps, standing_sentence
from oloproof.render.rules import bias_text, plan_line
from oloproof.render.steps import Invocation, Step

JUDGES_ADVISED_ON = 5


def run_name(run: RunSummary) -> str:
    return printable(run.name or run.id)


def run_lines(runs: Iterable[RunSummary]) -> list[str]:
    """Say which run was which."""
    runs = list(runs)
    roles = ("Baseline: ", "Candidate:") if len(runs) == 2 else ("Run:",)
    return [f"{role} {' · '.join(_run_facts(run))}" for role, run in zip(roles, runs, strict=True)]


def _run_facts(run: RunSummary) -> Iterator[str]:
    if run.name:
        yield printable(run.name)
    yield run.id
    yield counted(run.cases, "case")
    if run.reused:
        yield "already stored, so reused"


def headline(report: ReportRecord) -> str:
    """Give the answer in one sentence."""
    gate = report.gate
    if gate is None:
        level = level_text(report.metrics[0].level)
        return f"Intervals are at {level} confidence. No policy was given, so nothing is decided."
    if gate.reason == "no_baseline":
        return "Blocked: every rule compares two runs, and there is no baseline."
    failed = [printable(d.rule) for d in report.decisions if d.state == "FAIL"]
    open_ = [printable(d.rule) for d in report.decisions if d.state == "INSUFFICIENT_EVIDENCE"]
    clauses = [
        f"{listed(rules, 4)} {'is' if len(rules) == 1 else 'are'} {answer}"
        for rules, answer in ((failed, "ruled out"), (open_, "not established"))
        if rules
    ]
    if gate.verdict == "ALLOW":
        return (
            f"Allowed: every rule {'that was checked ' if gate.not_checked else ''}is established."
        )
    start = "Blocked" if gate.verdict == "BLOCK" else "Allowed with a warning"
    return f"{start}: {', and '.join(clauses)}."


def gate_line(gate: Gate) -> str:
    line = f"Gate: {gate.verdict} (exit {gate.exit_code})"
    if gate.reason:
        line += f" · {gate.reason}"
    if gate.not_checked:
        line += f" · not checked without a baseline: {', '.join(map(printable, gate.not_checked))}"
    return line


def caveats(report: ReportRecord) -> Iterator[str]:
    """Say all else that a reader must know before relying on the answer."""
    for loosening in report.loosened:
        change = "is removed" if loosening.now is None else f"is now ({loosening.now})"
        yield printable(
            f"Lowered since the base policy: {loosening.bar} was ({loosening.was}) and {change}."
        )
    if len(report.runs) == 2 and report.runs[0].id == report.runs[1].id:
        yield "The baseline and the candidate are the same run: every score is identical."
    if mismatch := report.mismatch:
        sides = (("baseline", mismatch.only_baseline), ("candidate", mismatch.only_candidate))
        examples = "".join(
            f" Only in the {side}: {', '.join(map(quoted, ids))}." for side, ids in sides if ids
        )
        yield (
            f"Only {mismatch.paired:,} of {counted(mismatch.cases, 'case ID')} pair, and the rest "
            f"count as missing.{examples}"
        )
    for run in report.runs:
        if run.retried:
            yield retried_sentence(run_name(run), run.retried)
        if run.cases_left:
            yield f"{run_name(run)} stopped early, with {counted(run.cases_left, 'case')} not run."
    yield from policy_caveats(report.decisions, report.evaluators)
    yield from _leniency_caveats(report)


def _leniency_caveats(report: ReportRecord) -> Iterator[str]:
    """Name each PASS that the judge's estimated bias would undo, were that bias established."""
    standings = {standing.criterion: standing for standing in report.evaluators}
    for passed in report.decisions:
        if passed.state != "PASS" or passed.form not in ("min", "max") or passed.corrected:
            continue
        if bias := suspected_bias(passed, standings[passed.metric]):
            yield (
                f"{printable(passed.rule)} passes on the judge's scores. People's labels put those "
                f"about {bias_text(passed, bias)} too {'high' if bias > 0 else 'low'}, which would "
                "undo it, but are too few to establish that. Label more before relying on it."
            )


def retried_sentence(name: str, retried: int) -> str:
    return f"In {name}, --retry-failed replaced the result of {counted(retried, 'failed case')}."


def policy_caveats(decisions: Iterable[Decision], standings: Iterable[Standing]) -> Iterator[str]:
    """Name the evaluators that rules were decided on although nobody has checked them."""
    uncorrected = (decision for decision in decisions if not decision.corrected)
    decided = {d.metric for d in uncorrected if d.reason.startswith(("interval", "too_", "fail"))}
    if unchecked := [s.criterion for s in standings if not s.trusted and s.criterion in decided]:
        names = listed(map(printable, unchecked))
        yield f"The policy turns validation off, so the scores of {names} are taken on trust."


def next_steps(report: ReportRecord, invocation: Invocation) -> Iterator[Step]:
    """Say what to do about a gate that did not allow."""
    ids = [run.id for run in report.runs]
    if report.gate is None or report.gate.verdict == "ALLOW":
        return
    if report.gate.reason == "no_baseline":
        command = invocation.command("compare", "BASELINE", *ids, policy=True)
        yield Step("Compare it with a stored baseline:", command)
    yield from validation_steps(report.decisions, report.evaluators, ids[-1], invocation)
    if any(decision.state == "FAIL" for decision in report.decisions):
        if len(ids) == 2:
            command = invocation.command("compare", *ids, "--changed", policy=True)
            yield Step("See the cases that moved most:", command)
        else:
            command = invocation.command("runs", "show", *ids, "--failures", policy=True)
            yield Step("See the cases that failed:", command)
    elif any(map(plan_line, report.decisions)):
        command = invocation._replace(policy=invocation.policy or Path("POLICY")).command(
            "plan", *ids, policy=True
        )
        yield Step("Plan the next run; add --effect for a gain other than the one seen:", command)


def validation_steps(
    decisions: Iterable[Decision],
    standings: Iterable[Standing],
    run_id: str,
    invocation: Invocation,
) -> Iterator[Step]:
    """Say what people could label or sign, so that the rules left open can be decided."""
    decisions = list(decisions)
    stopped = {d.metric for d in decisions if d.reason == "evaluator_not_validated"}
    for standing in [s for s in standings if s.criterion in stopped][:JUDGES_ADVISED_ON]:
        if standing.status != "unchecked":
            yield Step(standing_sentence(standing))
        yield from judge_steps(standing, run_id, invocation)
    steps = dict.fromkeys(step for d in decisions for step in label_steps(d, invocation))
    yield from list(steps)[:JUDGES_ADVISED_ON]


def change_text(change: Change, metric: Metric) -> str:
    """Print one case's move, such as `pass → fail`."""
    return " → ".join(
        score_text(value, metric.kind) for value in (change.baseline, change.candidate)
    )


def score_text(value: float | None, kind: str | None) -> str:
    """Print one case's value."""
    if value is None:
        return "missing"
    if kind == "pass_fail":
        return "pass" if value else "fail"
    return f"{value:.6g}"
