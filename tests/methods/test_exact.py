import subprocess
import sys
from fractions import Fraction
from math import prod

import numpy as np
import pytest
from scipy import stats

from oloproof import OloproofError
from oloproof_exact import dirichlet, oloproof_statistical_tests
from tests.methods.samples import SHAPES, counted, mirrored, sample_of

pytestmark = pytest.mark.filterwarnings("error")

[EXACT] = oloproof_statistical_tests()
lower_bound = EXACT.lower_bound
ALPHAS = [1e-9, 1e-4, 0.025, 0.2, 0.5]
TEN_SCORES = dict.fromkeys([0.1, 0.25, 0.4, 0.55, 0.6, 0.72, 0.8, 0.85, 0.9, 1], 1)


def spline_tail(scores, x):
    """P(weighted mean <= x) by de Boor's recurrence, which only averages and so loses no digits."""
    knots = np.sort(np.append(scores, 0))
    tails = (knots <= x).astype(float)
    for order in range(1, len(knots)):
        first, last = knots[:-order], knots[order:]
        share = (last <= x).astype(float)
        np.divide(x - first, last - first, out=share, where=(first < x) & (x < last))
        tails = share * tails[:-1] + (1 - share) * tails[1:]
    return tails[0]


def rational_tail(scores, x):
    """The same for distinct scores, as a divided difference in exact arithmetic."""
    knots, x = [Fraction(0), *map(Fraction, scores)], Fraction(x)
    return sum(
        (x - knot) ** len(scores) / prod(other - knot for other in knots if other != knot)
        for knot in knots
        if knot < x
    )


def test_it_is_offered_as_guaranteed():
    assert (EXACT.name, EXACT.guaranteed) == ("exact", True)


@pytest.mark.parametrize(
    ("worst", "best", "scale", "expected"),
    [
        ({0: 5, 1: 45}, None, (0, 1), (0.781865, 0.966725)),
        ({1: 5}, None, (0, 1), (0.478176, 1)),
        ({0: 10, 1: 40}, {0: 7, 1: 43}, (0, 1), (0.662817, 0.941808)),
        ({1: 3, 2: 5, 3: 2}, None, (1, 3), (1.427626, 2.418615)),
        ({5: 5}, None, (1, 5), (2.912705, 5)),
        ({0.5: 1}, None, (0, 1), (0.0125, 0.9875)),
        (TEN_SCORES, None, (0, 1), (0.371026, 0.802205)),
        ({0: 50}, None, (-1, 1), (-0.071122, 0.071122)),
        ({1: 21, -1: 13, 0: 116}, None, (-1, 1), (-0.029676, 0.136336)),
        ({1: 12, -1: 8, 0: 30}, {1: 12, -1: 3, 0: 35}, (-1, 1), (-0.115817, 0.341319)),
        ({1: 300_000, -1: 200_000, 0: 500_000}, None, (-1, 1), (0.098627, 0.101373)),
    ],
)
def test_reference_intervals(worst, best, scale, expected):
    lower = lower_bound(counted(worst, *scale), 0.025)
    upper = -lower_bound(mirrored(counted(best or worst, *scale)), 0.025)

    assert (lower, upper) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("cases", [1, 2, 3, 7, 30, 200, 5_000, 1_000_000, 50_000_000])
@pytest.mark.parametrize("alpha", ALPHAS)
def test_pass_fail_is_clopper_pearson_or_a_hair_outside(cases, alpha):
    for passes in {1, 2, cases // 10, cases // 2, cases - 1, cases} - {0, cases + 1}:
        expected = stats.beta.ppf(alpha, passes, cases - passes + 1)

        bound = lower_bound(counted({0: cases - passes, 1: passes}), alpha)

        assert expected - 1e-9 < bound <= expected


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("cases", [1, 2, 3, 5, 12, 40, 200])
def test_it_is_the_spline_quantile_or_a_hair_outside(shape, cases):
    rng = np.random.default_rng(cases)
    for alpha in ALPHAS:
        scores = SHAPES[shape](rng, cases)

        bound = lower_bound(sample_of(scores), alpha)

        assert spline_tail(scores, bound) <= alpha <= spline_tail(scores, bound + 1e-9)


@pytest.mark.parametrize("alpha", ALPHAS)
def test_it_agrees_with_exact_arithmetic(alpha):
    scores = np.random.default_rng(0).beta(0.5, 2, 25)

    bound = lower_bound(sample_of(scores), alpha)

    assert rational_tail(scores, bound) <= alpha <= rational_tail(scores, bound + 1e-9)


@pytest.mark.parametrize("shape", ["uniform", "at both ends", "one high outlier"])
@pytest.mark.parametrize("alpha", [1e-9, 0.025])
def test_condensing_many_values_keeps_the_quantile(shape, alpha):
    scores = SHAPES[shape](np.random.default_rng(0), 2_500)
    scores = np.append(scores, scores[:200])

    bound = lower_bound(sample_of(scores), alpha)

    assert spline_tail(scores, bound) <= alpha <= spline_tail(scores, bound + 1e-9)


def test_a_million_distinct_values_meet_the_normal_limit():
    cases = 1_000_000
    scores = (np.arange(cases) + 1) / cases
    # With the extra zero the values are symmetric, so the normal quantile is off by O(n ** -1.5).
    expected = stats.norm.ppf(0.025, 0.5, np.append(scores, 0).std() / np.sqrt(cases + 2))

    assert lower_bound(sample_of(scores), 0.025) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("gained", "lost"), [(1, 0), (3, 3), (40, 2), (2, 40), (900, 800)])
def test_few_changes_among_millions_of_pairs(gained, lost):
    cases = 20_000_000
    sample = counted({-1: lost, 0: cases - gained - lost, 1: gained}, -1, 1)

    bound = lower_bound(sample, 0.025)

    # The weights sum to the number of cases almost surely, leaving a difference of two gammas.
    losses = stats.gamma.ppf((np.arange(5_000) + 0.5) / 5_000, lost + 1)
    assert stats.gamma.cdf(losses + bound * cases, gained).mean() == pytest.approx(0.025, rel=1e-2)


@pytest.mark.parametrize("low", [0.0, -1.0, 0.1, 1e15])
@pytest.mark.parametrize("cases", [0, 1, 1_000])
def test_nothing_above_the_bottom_gives_exactly_the_bottom(low, cases):
    assert lower_bound(counted({low: cases}, low, low + 1), 0.025) == low


@pytest.mark.parametrize(
    ("low", "high"),
    [(1, 5), (-7, -3), (0, 1e-300), (0, 1e-310), (0, 1e308), (-1.7e308, 1.7e308), (1e6, 1e6 + 1)],
)
def test_the_bound_moves_with_the_scale(low, high):
    shares = np.array([0, 0.25, 0.25, 0.5, 0.875, 1, 1])
    expected = lower_bound(sample_of(shares), 0.025)

    bound = lower_bound(sample_of(low * (1 - shares) + high * shares, low, high), 0.025)

    share = (Fraction(bound) - Fraction(low)) / (Fraction(high) - Fraction(low))
    assert float(share) == pytest.approx(expected, abs=1e-9)


def test_a_scale_too_offset_for_floats_rounds_outward():
    low = 2.0**52
    assert low <= lower_bound(counted({low + 1: 50}, low, low + 1), 0.025) < low + 1


@pytest.mark.parametrize("shape", SHAPES)
def test_the_bound_rises_with_any_score_and_with_alpha(shape):
    rng = np.random.default_rng(1)
    for cases in rng.integers(1, 300, 30):
        scores = SHAPES[shape](rng, cases)
        alpha = 10 ** rng.uniform(-9, -0.7)
        bound = lower_bound(sample_of(scores), alpha)

        assert lower_bound(sample_of(scores), alpha * 2) > bound
        case = rng.integers(cases)
        scores[case] = rng.uniform(scores[case], 1)
        assert lower_bound(sample_of(scores), alpha) >= bound - 1e-11


@pytest.mark.parametrize("shape", SHAPES)
def test_any_ties_give_an_interval_around_the_mean(shape):
    rng = np.random.default_rng(2)
    for distinct in rng.integers(1, 9, 60):
        scores = SHAPES[shape](rng, distinct)
        sample = counted({score: int(10 ** rng.uniform(0, 7)) for score in scores})
        alpha = 10 ** rng.uniform(-9, -1)

        lower, upper = lower_bound(sample, alpha), -lower_bound(mirrored(sample), alpha)

        assert 0 <= lower <= np.average(sample.values, weights=sample.counts) <= upper <= 1


def test_it_raises_rather_than_give_an_unsettled_number(monkeypatch):
    monkeypatch.setattr(dirichlet, "MAX_STEPS", 2)

    with pytest.raises(OloproofError, match="did not converge"):
        lower_bound(counted(TEN_SCORES), 0.025)


def test_neither_method_loads_scipy():
    script = "import sys, oloproof_exact.gaffke, oloproof_bootstrap.percentile; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()

    assert "numpy" in loaded
    assert "scipy" not in loaded
