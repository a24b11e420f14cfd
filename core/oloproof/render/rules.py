"""The sentences about one metric or one rule. Each is written here alone."""

from oloproof.errors import printable
from oloproof.judges.correction import Corrected
from oloproof.policy.records import Decision, Metric, State
from oloproof.render.audits import contested_sentence
from oloproof.render.figures import (
    bar_text,
    counted,
    estimate_text,
    level_text,
    value_text,
)

ANSWERS: dict[State, str] = {
    "PASS": "established",
    "FAIL": "ruled out",
    "INSUFFICIENT_EVIDENCE": "not established",
}
MARKS: dict[State, str] = {"PASS": "✓", "FAIL": "✗", "INSUFFICIENT_EVIDENCE": "?"}


def counts_text(metric: Metric) -> str:
    """Say how many cases a metric rests on."""
    counts = [
        f"{metric.n:,} {'paired' if metric.paired else 'scored'}",
        f"{metric.missing:,} missing",
        f"{metric.excluded:,} excluded",
    ]
    if metric.groups is not None:
        counts.append(f"{counted(metric.groups, 'group')}, weighing equally")
    return " · ".join(counts)


def metric_line(metric: Metric) -> str:
    return f"{printable(metric.metric)}: {estimate_text(metric)} · {counts_text(metric)}"


def claim(decision: Decision) -> str:
    """State what a rule asks, such as "resolved is at least 60%"."""
    metric = printable(decision.metric)
    if decision.max_failures is not None:
        return f"{metric} has at most {counted(decision.max_failures, 'failure')}"
    is_floor = decision.floor is not None
    bar = decision.floor or decision.ceiling or 0.0
    size = bar_text(decision, abs(bar) if decision.paired else bar)
    return {
        "min": f"{metric} is at least {size}",
        "max": f"{metric} is at most {size}",
        "superiority": f"{metric} {'rose' if is_floor else 'fell'}",
        "non_inferiority": f"{metric} did not {'fall' if is_floor else 'rise'} by {size} or more",
        "equivalence": f"{metric} moved by less than {size}",
    }[decision.form]


def explanation(decision: Decision) -> str:
    """Say why a rule has its answer, in one or two sentences."""
    if decision.bias is not None:
        return _bias_explanation(decision, decision.bias)
    if decision.failures is not None:
        unknown = f" and {decision.missing:,} missing" if decision.missing else ""
        return (
            f"There {'is' if decision.failures == 1 else 'are'} "
            f"{counted(decision.failures, 'failure')}{unknown}. This speaks of these cases only."
        )
    if decision.reason == "evaluator_not_validated":
        return "Its evaluator has not been validated against people's labels."
    if decision.reason == "no_interval":
        if decision.scale is None:
            return "No case has a score, so there is no interval."
        return f"The {printable(decision.method)} method needs more cases, or more varied scores."
    if decision.corrected:
        return _corrected_explanation(decision, decision.corrected)
    if not decision.n:
        return f"No case has a score{' in both runs' if decision.paired else ''}: all are missing."
    sentence = (
        f"The {'change' if decision.paired else 'mean'} is {estimate_text(decision)} at "
        f"{level_text(decision.level)} confidence, and {_position(decision)}."
    )
    if decision.missing_alone:
        sentence += f" It is undecided only because of {counted(decision.missing, 'missing case')}."
    return sentence


def bias_text(decision: Decision, bias: float) -> str:
    return f"{abs(bias) * 100:.1f} points" if decision.kind == "pass_fail" else f"{abs(bias):.3g}"


def _bias_explanation(decision: Decision, bias: float) -> str:
    size = bias_text(decision, bias)
    if decision.paired:
        return (
            f"The change is {estimate_text(decision)}, but people's labels show that the judge "
            f"tilts it {'up' if bias > 0 else 'down'} by about {size}. Without that, the rule "
            "would not pass."
        )
    found = f"The mean is {estimate_text(decision)}"
    if decision.failures is not None:
        found = f"The judge finds {counted(decision.failures, 'failure')}"
    return (
        f"{found}, but people's labels show that the judge scores about {size} too "
        f"{'high' if bias > 0 else 'low'}. Without that, the rule would not pass."
    )


def _corrected_explanation(decision: Decision, basis: Corrected) -> str:
    if not basis.labels:
        return "It is decided on the rate that people would give, and this run has no labels."
    sentence = (
        f"Corrected with {counted(basis.labels, 'label')}, the rate that people would give is "
        f"{estimate_text(decision)} at {level_text(decision.level)} confidence, and "
        f"{_position(decision)}. The judge gives {value_text(decision, basis.judge_estimate)}."
    )
    if basis.skipped:
        sentence += f" Taken at their worst: {counted(basis.skipped, 'skipped case')}."
    if basis.contested:
        sentence += f" {contested_sentence(basis.contested)}"
    return sentence


def _position(decision: Decision) -> str:
    bar = {"min": "the threshold", "max": "the threshold", "superiority": "zero"}.get(
        decision.form, "the margin"
    )
    if decision.state == "INSUFFICIENT_EVIDENCE":
        return f"the interval overlaps {bar}"
    if decision.form == "equivalence":
        return f"the interval lies {'within' if decision.state == 'PASS' else 'beyond'} {bar}"
    is_above = (decision.floor is not None) == (decision.state == "PASS")
    return f"the interval lies {'above' if is_above else 'below'} {bar}"


def rule_sentence(decision: Decision) -> str:
    """Give a rule's claim, its answer and the reason."""
    return f"That {claim(decision)} is {ANSWERS[decision.state]}. {explanation(decision)}"


def plan_line(decision: Decision) -> str | None:
    """Say what would decide a rule that its interval left undecided."""
    if not decision.reason.startswith("interval_overlaps") or not decision.n or decision.corrected:
        return None
    return forecast(decision, decision.estimate, decision.cases_needed)


def forecast(decision: Decision, supposed: float | None, needed: int | None) -> str:
    """Say how many cases a rule needs if the true value is as supposed."""
    if decision.max_failures is not None:
        return "It counts failures on these cases, so there is nothing to plan."
    if decision.corrected:
        return "Its rate is corrected with labels, so more labels narrow it, more than more cases."
    if supposed is None:
        return "No case is scored, so there is nothing to plan from."
    premise = (
        f"If the true {'change' if decision.paired else 'mean'} is {value_text(decision, supposed)}"
    )
    if decision.missing:
        premise += " and the same share of cases is missing"
    if decision.kind == "pass_fail" and (
        decision.floor == 1 or (decision.form, decision.ceiling) == ("max", 0)
    ):
        return "No number of cases proves perfection. For these cases alone, use max_failures: 0."
    if needed is None:
        return f"{premise}, no number of cases would establish it."
    size = counted(needed, "case" if decision.groups is None else "group")
    proviso = ", once the evaluator is validated" * (decision.reason == "evaluator_not_validated")
    return f"{premise}, about {size} in all would give an 80% chance of passing{proviso}."
