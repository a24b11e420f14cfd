from itertools import permutations

import pytest

from oloproof import InputError, compare
from tests.builders import policy_of

COMPARISONS = {
    "resolved": ("swe-bench", "gpt-5-mini", "gpt-5", 0.052, 0.014804, 0.089561, 500, 0),
    "cost_usd": ("swe-bench", "gpt-5-mini", "gpt-5", 0.244906, 0.200354, 0.288687, 500, 0),
    "wb_score": (
        "wildbench",
        "reka-flash-20240226",
        "qwen1.5-72b-chat-greedy",
        0.438235,
        0.329792,
        0.548971,
        1020,
        4,
    ),
    "preference": ("alpaca-eval", "claude-2.1", "claude-2", 0.014547, -0.004656, 0.033989, 805, 0),
}


@pytest.mark.parametrize("metric", COMPARISONS)
def test_public_results_give_the_reference_figures(cli, shared, metric):
    folder, before, after, *expected = COMPARISONS[metric]
    files = (shared / "data" / folder / f"{name}.csv" for name in (before, after))
    (found,) = (
        m
        for m in cli("scores", "import", *files, "--json").json["metrics"]
        if m["metric"] == metric
    )

    figures = [found[key] for key in ("estimate", "lower", "upper", "n", "missing")]
    assert figures == pytest.approx(expected, abs=1e-6)


def test_no_trial_of_one_system_beats_another(shared):
    trials = sorted((shared / "data" / "tau-bench").glob("*.csv"))
    policy = policy_of({"kind": "superiority", "metric": "solved"})
    states = [compare(*pair, policy).decisions[0].state for pair in permutations(trials, 2)]

    assert states == ["INSUFFICIENT_EVIDENCE"] * 12


def test_two_judges_are_two_instruments(shared):
    with pytest.raises(InputError, match="two instruments"):
        compare(*(shared / "data" / "wildbench" / "two-judges").glob("*.csv"))
