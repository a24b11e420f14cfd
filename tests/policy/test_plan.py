import pytest
from scipy import stats

from benchmarks.planning import SCENARIOS, chance_of_passing
from oloproof import InputError, compare, plan
from tests.builders import paired, policy_of, run_of

BETTER = policy_of({"kind": "superiority"})


@pytest.mark.parametrize(
    ("rate", "bar"), [(0.94, 0.9), (0.75, 0.6), (0.995, 0.99), (0.55, 0.5), (0.3, 0.1)]
)
def test_the_planned_size_has_the_binomial_power(rate, bar):
    passes = round(rate * 1000)
    run = run_of([1] * passes + [0] * (1000 - passes))
    size = plan(run, policy_of({"min": bar})).needs[0].cases_needed
    fewest_to_pass = stats.binom.isf(0.025, size, bar) + 1

    assert 0.75 <= stats.binom.sf(fewest_to_pass - 1, size, rate) <= 0.90


@pytest.mark.parametrize(
    "name", ["14% gained, 9% lost", "0..1 score, within 0.03", "Likert, gain 0.2"]
)
def test_the_planned_size_passes_in_simulation(name):
    assert 0.75 <= chance_of_passing(SCENARIOS[name], trials=300)[1] <= 0.90


def test_where_power_jumps_past_the_target_the_least_size_is_taken():
    # Up to 25 cases no failure is allowed, and power peaks at 0.98**17 = 71%. At 26 it is 91%.
    assert plan(run_of([1] * 49 + [0]), policy_of({"min": 0.8})).needs[0].cases_needed == 26


def test_a_perfect_run_needs_just_enough_for_its_bound():
    # 0.9**36 is the first power under 0.025.
    assert plan(run_of([1] * 5), policy_of({"min": 0.9})).needs[0].cases_needed == 36


@pytest.mark.parametrize("counts", [(5, 5, 90), (3, 5, 92)])
def test_no_number_establishes_a_gain_that_is_not_there(counts):
    assert "no number of cases" in str(compare(*paired(*counts), BETTER))


def test_missing_cases_can_put_a_rule_out_of_reach():
    assert (
        plan(run_of([1] * 80 + [None] * 20), policy_of({"min": 0.9})).needs[0].cases_needed is None
    )


def test_an_effect_plans_as_if_it_had_been_seen():
    before, after = paired(10, 10, 80)
    supposed = plan(after, BETTER, baseline=before, effect=0.06).needs[0].cases_needed

    assert supposed == compare(*paired(13, 7, 80), BETTER).decisions[0].cases_needed


def test_an_effect_is_a_gain_in_the_rules_direction():
    before, after = (run_of(values * 20, scale=(0, 5)) for values in ([1, 2], [2, 1]))
    up, down = (
        plan(
            after, policy_of({"kind": "superiority", "direction": way}), baseline=before, effect=0.2
        ).needs[0]
        for way in ("maximize", "minimize")
    )

    assert (up.supposed, down.supposed) == (0.2, -0.2)
    assert up.cases_needed == down.cases_needed > 196  # A z test needs (2.8 / 0.2)² cases.


def test_an_effect_off_the_scale_is_refused():
    with pytest.raises(InputError, match="off its scale"):
        plan(run_of([1, 0]), BETTER, baseline=run_of([0, 1]), effect=5)


@pytest.mark.parametrize("is_required", [True, False])
def test_a_plan_does_not_promise_a_pass_that_an_unchecked_judge_would_stop(is_required):
    policy = policy_of({"min": 0.6}) | {"require_validated_evaluators": is_required}
    text = str(plan(run_of([1] * 15 + [0] * 5), policy))

    assert ("once the evaluator is validated" in text) == is_required
