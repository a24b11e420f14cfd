"""The tests and bounds against SciPy and plain simulation, and the error rates that they give."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmarks import judges
from benchmarks.judges import Judge
from oloproof.judges.chance import fisher_p, scores_p, verdicts_p
from oloproof.judges.melding import Count, melded_lower

seeds = st.integers(0, 10**6)


@given(st.tuples(*[st.integers(0, 300)] * 4))
def test_fishers_test_is_scipys(cells):
    expected = stats.fisher_exact([cells[:2], cells[2:]], alternative="greater").pvalue

    assert fisher_p(*cells) == pytest.approx(expected, rel=1e-8)


@given(seeds, st.sampled_from([4, 10, 10**6]))
def test_kendalls_tau_is_scipys(seed, grades):
    chance = np.random.default_rng(seed)
    judge = chance.integers(grades, size=120).astype(float)
    person = np.where(chance.random(120) < 0.2, judge, chance.integers(grades, size=120))

    expected = stats.kendalltau(judge, person, method="asymptotic", alternative="greater").pvalue
    assert scores_p(judge, person) == pytest.approx(expected, rel=1e-6)


def test_one_lucky_match_among_tied_scores_is_not_better_than_chance():
    judge, person = np.ones((2, 60))
    judge[[0, 1]] = person[[1, 2]] = 0.5

    assert stats.kendalltau(judge, person, alternative="greater").pvalue < 0.001
    assert scores_p(judge, person) == pytest.approx(1 - (58 * 57) / (60 * 59))


@given(seeds, st.sampled_from([(verdicts_p, 2), (scores_p, 5)]))
def test_an_unknown_case_never_makes_a_judge_look_better(seed, kind):
    (test, grades), chance = kind, np.random.default_rng(seed)
    judge = chance.integers(grades, size=60).astype(float)
    person = np.where(chance.random(60) < 0.6, judge, chance.integers(grades, size=60))
    is_hidden = chance.random((2, 60)) < 0.05

    assert test(*np.where(is_hidden, np.nan, [judge, person])) >= test(judge, person) * (1 - 1e-9)


@pytest.mark.parametrize(
    ("share", "first", "second"),
    [
        ((767, 1489), (46, 52), (9, 48)),
        ((700, 1000), (700, 700), (0, 300)),
        ((300, 1000), (10, 300), (690, 700)),
        ((5, 20), (3, 5), (9, 15)),
        ((500_000, 1_000_000), (30, 30), (30, 30)),
        ((100, 100), (20, 20), (0, 0)),
        ((0, 100), (0, 0), (15, 20)),
        ((90, 100), (0, 15), (1, 2)),
        ((10, 100), (0, 0), (0, 20)),
    ],
)
@pytest.mark.parametrize("alpha", [0.025, 0.002])
def test_the_melded_bound_is_the_quantile_of_simulated_draws(share, first, second, alpha):
    chance, draws = np.random.default_rng(0), 400_000

    def lower_limit(hits, trials):
        return chance.beta(hits, trials - hits + 1, draws) if hits else np.zeros(draws)

    a, b = lower_limit(*first), lower_limit(*second)
    q = np.where(a > b, lower_limit(*share), 1 - lower_limit(share[1] - share[0], share[1]))

    bound = melded_lower(Count(*share), Count(*first), Count(*second), alpha)

    rates, error = q * a + (1 - q) * b, 4 * np.sqrt(alpha / draws)
    assert np.quantile(rates, alpha - error) - 1e-6 <= bound <= np.quantile(rates, alpha + error)


def test_the_looks_together_pass_a_judge_at_the_minimum_under_2_5_percent_of_the_time():
    # The fewest agreements that validate are found by trying; the chance of them is then exact.
    people = np.arange(1700) % 2.0
    still_failing, previous = np.ones(1), 0
    for size in (60, 100, 200, 400, 800, 1600):
        least, most = int(0.7 * size), size
        while most - least > 1:
            agreeing = (least + most) // 2
            study = judges.Study(people, people)
            study.people[agreeing:] = 1 - study.people[agreeing:]
            least, most = (least, agreeing) if study.label(0, size).passes() else (agreeing, most)
        added = stats.binom.pmf(np.arange(size - previous + 1), size - previous, 0.7)
        still_failing, previous = np.convolve(still_failing, added)[:most], size

    assert 0.005 < 1 - still_failing.sum() <= 0.025


def test_adding_20_labels_at_a_time_seldom_validates_a_judge_just_under_the_minimum():
    assert judges.validated_share(Judge(0.5, 0.699, 0.301), 120, trials=80) <= 0.025


def test_a_judge_that_passes_everything_never_validates():
    assert judges.validated_share(Judge(0.97, 1, 1), 200, trials=10) == 0


def test_a_good_judge_validates_on_60_labels():
    assert judges.validated_share(Judge(0.7, 0.95, 0.05), 60, trials=50) >= 0.9


@pytest.mark.parametrize(
    "judge", [Judge(0.7, 0.95, 0.05), Judge(0.7, 0.99, 0.5), Judge(0.7, 0.8, 0.8)]
)
def test_the_corrected_rate_covers_peoples_rate(judge):
    covered = [judges.corrected_coverage(judge, labels, trials=25) for labels in (20, 100, 1000)]

    assert np.mean(covered) >= 0.95


@pytest.mark.filterwarnings("error")
@given(st.lists(st.tuples(*[st.sampled_from([0, 1, 2, 30, 10**6])] * 2), min_size=3, max_size=3))
def test_the_melded_bound_stays_below_the_estimate_at_every_extreme(cells):
    share, first, second = (Count(hits, hits + misses) for hits, misses in cells)
    share = share if share.trials else Count(1, 1)
    q, a, b = (count.hits / max(count.trials, 1) for count in (share, first, second))

    strict, usual = (melded_lower(share, first, second, alpha) for alpha in (1e-7, 0.025))

    assert 0 <= strict <= usual <= q * a + (1 - q) * b
