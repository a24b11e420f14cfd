"""What people's labels add to a decision: the judge's standing, its bias, or a corrected rate."""

from typing import Any

import numpy as np

from oloproof.evidence.interval import Interval
from oloproof.judges.checks import Requirements
from oloproof.judges.correction import METHOD, METHOD_VERSION, corrected_rate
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
        assert passed.lower is not None
        assert passed.upper is not None
        fair = Interval(passed.lower - bias, passed.upper - bias)
        survives = Bar(passed.floor, passed.ceiling, "threshold").state(fair) == "PASS"
    return 0.0 if survives else bias


def corrected_figures(metric: Metric, run: Run, labels: Labels) -> dict[str, Any]:
    """Return the fields of a decision that restate a run's pass rate as people would give it."""
    column = run.columns.get(metric.metric)
    verdicts = column.values if column else np.empty(0)
    absent = metric.n + metric.missing - len(verdicts)
    draw = labels.draws(metric.evaluator).get(run.id)
    bounds, basis = corrected_rate(run.id, verdicts, absent, draw, metric.level)
    method = {"method": METHOD, "method_version": METHOD_VERSION, "guaranteed": True}
    return dict(bounds) | method | {"corrected": basis}
