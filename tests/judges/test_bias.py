"""Rules that allow for the judge's bias, or are corrected for it."""

import pytest
from scipy import stats

from tests.builders import rows_of
from tests.judges.desk import Desk, mixed, policy_file

CORRECTED = {"metrics": {"m": {"correct_with_labels": True}}}


def flattered_in(cli, share, errors, verdict=True, hidden=False, **details):
    """A run whose judge gives `verdict` wrongly in `errors` of 200 labelled cases."""
    desk = Desk(cli, mixed(2000, share), **details)
    rows = desk.export(200)
    given = [at for at, row in enumerate(rows) if desk.values[row["case_id"]] == verdict]
    desk.label(200, **{"blank" if hidden else "wrong": given[::2][:errors]})
    return desk


def lenient(cli, share=0.7, **details):
    """A validated judge that errs one way in 20 of 200 labelled cases."""
    desk = flattered_in(cli, share, 20, **details)
    assert desk.validate()["validated"]
    return desk


def test_flattery_that_would_undo_a_pass_leaves_the_rule_open(cli):
    desk = lenient(cli)

    gate = desk.gate({"min": 0.6}, {"min": 0.55}, {"max": 0.75}, {"min": 0.8})

    assert [d["reason"] for d in gate.json["decisions"]] == [
        "judge_bias_could_reverse",
        "interval_clears_threshold",
        "interval_clears_threshold",
        "interval_misses_threshold",
    ]
    assert gate.json["decisions"][0]["bias"] == pytest.approx(0.1)
    assert "10.0 points too high" in gate.stderr
    assert "correct_with_labels: true" in gate.stderr


def test_under_a_ceiling_it_is_a_low_judge_that_flatters(cli):
    decision = lenient(cli, 0.3, verdict=False).decision({"max": 0.4})

    assert (decision["reason"], decision["bias"]) == ("judge_bias_could_reverse", -0.1)


def test_bias_is_taken_off_in_the_scores_own_units(cli):
    desk = Desk(cli, [3 + index % 8 for index in range(2000)], scale=(0, 10))
    desk.give([row | {"score": desk.values[row["case_id"]] - 1} for row in desk.export(200)])
    desk.validate()

    assert desk.decision({"min": 5.5})["bias"] == pytest.approx(1)
    assert desk.decision({"min": 5.3})["state"] == "PASS"


def test_a_count_of_failures_allows_for_those_that_the_judge_misses(cli):
    desk = lenient(cli)

    assert desk.decision({"max_failures": 799})["reason"] == "judge_bias_could_reverse"
    assert desk.decision({"max_failures": 801})["state"] == "PASS"


def test_skipping_the_flattered_cases_does_not_hide_them(cli):
    assert lenient(cli, hidden=True).decision({"min": 0.6})["state"] == "INSUFFICIENT_EVIDENCE"


def test_a_new_version_with_the_same_verdicts_keeps_its_bias(cli):
    lenient(cli, judge_version="1")
    renamed = Desk(cli, mixed(2000, 0.7), judge_version="2")
    renamed.label()
    renamed.validate()

    assert renamed.decision({"min": 0.6})["reason"] == "judge_bias_could_reverse"


def test_bias_that_is_not_established_changes_nothing(cli):
    desk = Desk(cli, mixed(2000, 0.7))
    desk.label(wrong=range(3))
    desk.validate()

    assert desk.decision({"min": 0.675})["state"] == "PASS"


def test_a_corrected_rule_decides_on_peoples_rate_with_no_validation(cli):
    desk = Desk(cli, mixed(2000, 0.8))
    passed = [at for at, row in enumerate(desk.export(100)) if desk.values[row["case_id"]]]
    desk.label(100, wrong=passed[:40])

    gate = desk.gate({"min": 0.7}, {"min": 0.2}, {"max_failures": 2000}, **CORRECTED)

    high, low, count = gate.json["decisions"]
    assert (high["state"], low["state"], high["method"]) == ("FAIL", "PASS", "melded")
    assert high["estimate"] == pytest.approx(0.8 * (1 - 40 / len(passed)))
    assert (high["corrected"]["labels"], high["corrected"]["judge_estimate"]) == (100, 0.8)
    assert count["reason"] == "evaluator_not_validated"
    assert "Corrected with 100 labels" in gate.stderr
    assert "taken on trust" not in gate.stderr


def test_another_runs_labels_correct_nothing(cli):
    Desk(cli, mixed(300)).label()
    desk = Desk(cli, mixed(300, 0.9))

    gate = desk.gate({"min": 0.1}, **CORRECTED)

    (decision,) = gate.json["decisions"]
    assert (decision["estimate"], decision["lower"], decision["upper"]) == (None, 0, 1)
    assert f"labels export {desk.run} --criterion m --sample 60" in gate.stderr


def test_hiding_failures_never_raises_the_corrected_bound(cli):
    failing = range(0, 90, 3)
    honest, hiding = Desk(cli, [True] * 5000), Desk(cli, [True] * 5000, judge="k")
    honest.label(100, wrong=failing)
    hiding.label(100, blank=failing)

    lower, hidden = (desk.decision(**CORRECTED)["lower"] for desk in (honest, hiding))

    assert lower == pytest.approx(stats.beta.ppf(0.025, 70, 31), abs=5e-4)
    assert hidden <= lower


@pytest.mark.parametrize("is_absent", [False, True])
def test_missing_cases_go_to_their_worst(cli, is_absent):
    others = rows_of([True] * 1000, criterion="other")
    desk = Desk(cli, mixed(800) + ([] if is_absent else [None] * 200), extra=others)
    desk.label(1000)

    decision = desk.decision(**CORRECTED)

    assert decision["missing"] == 200
    assert 0.33 < decision["lower"] < stats.beta.ppf(0.025, 400, 601)
    assert 0.67 > decision["upper"] > stats.beta.ppf(0.975, 601, 400)


@pytest.mark.parametrize(
    ("before", "after", "direction", "bias"),
    [
        ((0.7, 0), (0.76, 24), "maximize", 0.12),
        ((0.7, 24, False), (0.76, 0), "maximize", 0.12),
        ((0.7, 24), (0.76, 24), "maximize", None),
        ((0.7, 24), (0.76, 0), "maximize", None),
        ((0.7, 0), (0.9, 24), "maximize", None),
        ((0.76, 24), (0.7, 0), "minimize", -0.12),
    ],
)
def test_a_gain_that_the_judge_alone_could_explain_is_left_open(
    cli, before, after, direction, bias
):
    baseline, candidate = flattered_in(cli, *before), flattered_in(cli, *after)
    assert candidate.validate()["validated"]
    policy = policy_file({"kind": "superiority", "direction": direction})

    result = cli("compare", baseline.run, candidate.run, "--policy", policy, "--json")

    assert result.json["decisions"][0]["bias"] == (bias and pytest.approx(bias))
    assert result.exit_code == (3 if bias else 0)
    assert ("by about 12.0 points" in result.stderr) == bool(bias)


def test_a_pass_within_the_judges_estimated_bias_says_so(cli):
    desk = flattered_in(cli, 0.7, 4)
    desk.validate()

    # 1,400 of 2,000 has a lower bound of 0.679, and 4 labels of 200 are 2 points.
    close, clear = desk.gate({"min": 0.67}), desk.gate({"min": 0.65})

    assert (close.exit_code, clear.exit_code) == (0, 0)
    assert "about 2.0 points too high" in close.stderr
    assert "too high" not in clear.stderr
