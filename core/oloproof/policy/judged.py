"""What people's labels add to a decision: the judge's standing, its bias, or a corrected rate."""

from typing import Any

import numpy as np

from oloproof.evidence.interval import Interval
from oloproof.judges.checks import Requirements
from oloproof.judges.correction import METHOD, METHOD_VERSION, corrected_rate
from oloproof.judges.findings import Findings
from oloproof.judges.labels import Labels
from oloproof.judges.standing import Standing
from oloproof.policy.bars import Bar
from oloproof.policy.model import Direction, Policy
from oloproof.policy.records import Decision, Metric
from oloproof.scores.run import Run


def requirements_of(policy: Policy | None) -> Requirements:
    """Return what a policy asks of a judge or, with none, what the defaults do."""
    policy = policy or Policy.model_construct(rules=())
    return Requirements(
        policy.confidence_level,
        policy.minimum_evaluator_agreement,
        policy.maximum_evaluator_bias,
        policy.group_by,
    )


def reversing_bias(passed: Decision, standing: Standing, direction: Direction | None) -> float:
    """Return the judge's bias if it flatters enough to undo a run rule's PASS, else 0."""
    flatters_upward = passed.form == "min" or (passed.form != "max" and direction != "minimize")
    share = standing.too_high if flatters_upward else standing.too_low
    if not share or passed.scale is None:
        return 0.0
    bias = (share if flatters_upward else -share) * (passed.scale[1] - passed.scale[0])
    if passed.failures is not None and passed.max_failures is not None:
        survives = passed.failures + passed.missing + share * passed.n <= passed.max_failures
    else:
        survives = _survives(passed, bias)
    return 0.0 if survives else bias


def reversing_gap(passed: Decision, standing: Standing, baseline: str, candidate: str) -> float:
    """Return how much more the judge favours one run, if that undoes a comparison's PASS, else 0.

    It takes labels on both runs: a bias known on one alone may well be shared by the other.
    """
    found = {audit.run: audit.findings for audit in standing.audits}
    before, after = found.get(baseline), found.get(candidate)
    if before is None or after is None:
        return 0.0
    assert passed.scale is not None
    span = passed.scale[1] - passed.scale[0]
    tilts = span * _favour(after, before), -span * _favour(before, after)
    return next((tilt for tilt in tilts if not _survives(passed, tilt)), 0.0)


def suspected_bias(passed: Decision, standing: Standing) -> float:
    """Return the judge's estimated bias if, once established, it would undo a `min` or `max`."""
    assert passed.scale is not None
    shares = [audit.findings.bias.estimate or 0.0 for audit in standing.audits if audit.findings]
    span = passed.scale[1] - passed.scale[0]
    bias = span * (max if passed.form == "min" else min)([0.0, *shares])
    return 0.0 if _survives(passed, bias) else bias


def _survives(passed: Decision, bias: float) -> bool:
    """Whether a rule still passes with the bias taken off its interval."""
    assert passed.lower is not None
    assert passed.upper is not None
    bar = Bar(passed.floor, passed.ceiling, "margin" if passed.paired else "threshold")
    return bar.state(Interval(passed.lower - bias, passed.upper - bias)) == "PASS"


def _favour(one: Findings, other: Findings) -> float:
    """Return how far the judge lifts one run over the other, once either lean is established."""
    if not (one.too_high or other.too_low):
        return 0.0
    lifted = one.too_high or one.bias.estimate or 0.0
    lowered = other.too_low or -(other.bias.estimate or 0.0)
    return max(0.0, lifted + lowered)


def corrected_figures(metric: Metric, run: Run, labels: Labels) -> dict[str, Any]:
    """Return the fields of a decision that restate a run's pass rate as people would give it."""
    column = run.columns.get(metric.metric)
    verdicts = column.values if column else np.empty(0)
    absent = metric.n + metric.missing - len(verdicts)
    draw = labels.draws(metric.evaluator).get(run.id)
    bounds, basis = corrected_rate(run.id, verdicts, absent, draw, metric.level)
    method = {"method": METHOD, "method_version": METHOD_VERSION, "guaranteed": True}
    return dict(bounds) | method | {"corrected": basis}
