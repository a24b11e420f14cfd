from dataclasses import replace

import pytest

from oloproof import Execution, InputError, Look, check, compare, read_policy
from oloproof.evidence.interval import Interval
from oloproof.policy.bars import Bar
from oloproof.policy.model import Rule
from tests.builders import paired, policy_of, run_of

OPEN = "INSUFFICIENT_EVIDENCE"
BETTER = {"kind": "superiority"}
NO_WORSE = {"kind": "non_inferiority", "margin": 1}
SAME = {"kind": "equivalence", "margin": 1}


@pytest.mark.parametrize(
    ("rule", "passes", "undecided", "fails"),
    [
        ({"min": 2}, [(2, 3)], [(1, 2), (1, 3)], [(0, 1.9)]),
        ({"max": 2}, [(1, 2)], [(2, 3), (1, 3)], [(2.1, 3)]),
        (BETTER, [(0.1, 1)], [(0, 1), (-1, 0.1)], [(-1, 0)]),
        (NO_WORSE, [(-0.9, 0)], [(-1, 0), (-2, -0.9)], [(-2, -1)]),
        (SAME, [(-0.9, 0.9)], [(-1, 0), (0, 1), (-2, 2)], [(1, 2), (-2, -1)]),
    ],
)
def test_each_form_at_its_edges(rule, passes, undecided, fails):
    rule = Rule(id="r", metric="m", **rule)
    for state, intervals in (("PASS", passes), (OPEN, undecided), ("FAIL", fails)):
        for lower, upper in intervals:
            assert Bar.of(rule, "maximize").state(Interval(lower, upper)) == state
            if rule.kind:
                assert Bar.of(rule, "minimize").state(Interval(-upper, -lower)) == state


def test_undecided_rules_give_their_reasons():
    rules = {"min": 0.9}, BETTER, NO_WORSE | {"margin": 0.01}, SAME | {"margin": 0.01}
    report = compare(*paired(21, 13, 116), policy_of(*rules))

    assert [d.reason.removeprefix("interval_overlaps_") for d in report.decisions] == [
        "threshold",
        "zero",
        "margin",
        "margin",
    ]


def test_a_run_rule_holds_in_a_comparison():
    before, after = run_of([0] * 100), run_of([1] * 70 + [0] * 30)
    report = compare(before, after, policy_of(BETTER, {"min": 0.9}))

    assert [decision.state for decision in report.decisions] == ["PASS", "FAIL"]
    assert report.exit_code == 1


def test_dropping_the_hard_cases_does_not_pass_a_run_rule():
    (decision,) = compare(run_of([1] * 200), run_of([1] * 100), policy_of({"min": 0.9})).decisions

    assert (decision.state, decision.missing, decision.missing_alone) == (OPEN, 100, True)


def test_a_cost_that_rose_eightfold_fails():
    before, after = (run_of([cost] * 200, scale=(0, 10)) for cost in (1, 8))

    assert compare(before, after, policy_of(BETTER | {"direction": "minimize"})).exit_code == 1
    assert compare(after, before, policy_of(BETTER | {"direction": "minimize"})).exit_code == 0


def test_a_score_recorded_as_lower_is_better_cannot_be_maximized():
    run = run_of([1, 0], judge_version="lower is better")

    with pytest.raises(InputError, match="direction: minimize"):
        compare(run, run, policy_of(BETTER))


@pytest.mark.parametrize(
    ("scale", "rule", "state"),
    [((0, 5), {"min": 0.1}, OPEN), ((0, 5), {"max": 5}, "PASS"), (None, {"max": 1}, OPEN)],
)
def test_no_scores_pass_only_the_end_of_a_known_scale(scale, rule, state):
    assert check(run_of([None] * 50, scale=scale), policy_of(rule)).decisions[0].state == state


@pytest.mark.parametrize(
    ("values", "state"),
    [([1, 0], "PASS"), ([1, None], "PASS"), ([0, None], OPEN), ([0, 0, None], "FAIL")],
)
def test_max_failures_counts(values, state):
    report = check(run_of(values), policy_of({"max_failures": 1}))

    assert report.decisions[0].state == state
    assert "these cases only" in str(report)


def test_under_minimize_a_failure_is_a_true():
    rule = {"max_failures": 0, "direction": "minimize"}

    assert [check(run_of([v] * 3), policy_of(rule)).exit_code for v in (0, 1)] == [0, 1]


def test_a_direction_on_one_rule_holds_for_all_on_its_metric():
    leaky = run_of([1] * 200)
    policy = policy_of({"max_failures": 0}, BETTER | {"direction": "minimize"})

    assert check(leaky, policy).decisions[0].failures == 200


@pytest.mark.parametrize("rule", [{"min": 0.5}, {"max_failures": 0}])
def test_naming_no_judge_is_not_being_measured(rule):
    strict = policy_of(rule, require_validated_evaluators=True)

    assert check(run_of([1] * 50), strict).decisions[0].reason == "evaluator_not_validated"
    assert check(run_of([1] * 50), strict | {"metrics": {"m": {"measured": True}}}).exit_code == 0


@pytest.mark.parametrize(
    ("thresholds", "warn_on", "verdict", "code"),
    [
        ([0.1], [], "ALLOW", 0),
        ([0.1, 0.5], [], "BLOCK", 3),
        ([0.5, 0.9], [], "BLOCK", 1),
        ([0.5], [OPEN], "WARN", 0),
        ([0.5, 0.9], [OPEN], "BLOCK", 1),
        ([0.5, 0.9], ["FAIL"], "BLOCK", 3),
    ],
)
def test_the_gate(thresholds, warn_on, verdict, code):
    policy = policy_of(*({"min": bar} for bar in thresholds), warn_on=warn_on)
    report = check(run_of([1, 0] * 50), policy)

    assert f"Gate: {verdict} (exit {code})" in str(report).splitlines()
    assert report.exit_code == code


def test_one_run_names_the_comparison_rules_as_not_checked():
    mixed = check(run_of([1] * 50), policy_of({"min": 0.5}, BETTER))
    alone = check(run_of([1] * 50), policy_of(BETTER, warn_on=[OPEN]))

    assert "Gate: ALLOW (exit 0) · not checked without a baseline: r1" in str(mixed)
    assert (alone.gate.reason, alone.exit_code) == ("no_baseline", 3)


def test_a_run_that_stopped_early_holds_only_for_its_policy():
    policy = read_policy(policy_of({"min": 0.5}, {"max_failures": 5}, early_stopping=True))
    run = replace(run_of([1] * 50), execution=Execution(look=Look(policy.digest, 0.1, 750)))
    estimated, counted = check(run, policy).decisions

    assert estimated.lower == pytest.approx(0.0025 ** (1 / 50))
    assert counted.state == OPEN
    for ask in (lambda: check(run, policy_of({"min": 0.5})), lambda: compare(run, run, policy)):
        with pytest.raises(InputError, match="stopped early"):
            ask()
