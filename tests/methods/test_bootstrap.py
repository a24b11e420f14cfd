import tracemalloc

import numpy as np
import pytest
from scipy import stats

import oloproof
from benchmarks.coverage import scores_frame
from oloproof_bootstrap import oloproof_statistical_tests
from oloproof_bootstrap.percentile import block_draws, resamples
from tests.methods.samples import SHAPES, counted, mirrored, sample_of

pytestmark = pytest.mark.filterwarnings("error")

[BOOTSTRAP] = oloproof_statistical_tests()
lower_bound = BOOTSTRAP.lower_bound


def interval(sample):
    return lower_bound(sample, 0.025), -lower_bound(mirrored(sample), 0.025)


def test_it_is_offered_as_approximate():
    assert (BOOTSTRAP.name, BOOTSTRAP.guaranteed) == ("bootstrap", False)


@pytest.mark.parametrize("shape", ["uniform", "tied", "many magnitudes", "one high outlier"])
@pytest.mark.parametrize("cases", [30, 39, 200])
def test_it_agrees_with_resampling_case_by_case(shape, cases):
    rng = np.random.default_rng(cases)
    scores = SHAPES[shape](rng, cases)
    taken = rng.poisson(1, (20_000, cases))
    means = taken @ scores / taken.sum(axis=1)

    assert interval(sample_of(scores)) == pytest.approx(
        np.quantile(means, [0.025, 0.975]), abs=0.15 * means.std()
    )


@pytest.mark.parametrize("shape", ["uniform", "tied", "many magnitudes"])
def test_it_agrees_with_scipys_percentile_bootstrap(shape):
    scores = SHAPES[shape](np.random.default_rng(0), 400)
    expected = stats.bootstrap((scores,), np.mean, method="percentile", rng=0)

    assert interval(sample_of(scores)) == pytest.approx(
        tuple(expected.confidence_interval), abs=0.15 * expected.standard_error
    )


@pytest.mark.parametrize("passes", [3, 40, 5_000, 300_000, 999_990])
def test_a_million_verdicts_resample_as_a_binomial_in_little_memory(passes):
    cases = 1_000_000
    resampled = stats.binom(cases, passes / cases)

    tracemalloc.start()
    bounds = interval(counted({0: cases - passes, 1: passes}))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert np.array(bounds) * cases == pytest.approx(
        resampled.interval(0.95), abs=0.5 + 0.1 * resampled.std()
    )
    assert peak < 40e6


def test_it_needs_thirty_cases():
    assert lower_bound(counted({0: 14, 1: 15}), 0.025) is None
    assert 0 < lower_bound(counted({0: 15, 1: 15}), 0.025) < 0.5


@pytest.mark.parametrize("counts", [{0: 50}, {0.7: 50}, {0.3 - 0.2: 25, 0.2 - 0.1: 25}])
def test_constant_data_has_no_interval(counts):
    assert lower_bound(counted(counts, -1, 1), 0.025) is None


def test_a_level_beyond_the_resamples_has_no_interval():
    assert lower_bound(counted({0: 50, 1: 50}), 1e-5) is None


def test_a_fresh_draw_gives_the_same_bound():
    sample = sample_of(np.random.default_rng(0).random(50))
    first = lower_bound(sample, 0.025)
    resamples.cache_clear()
    block_draws.cache_clear()

    assert lower_bound(sample, 0.025) == first


@pytest.mark.parametrize(("low", "width"), [(1, 4), (-50, 0.3), (0, 1e-300), (0, 1e308)])
def test_rescaling_changes_nothing_even_where_rounding_splits_ties(low, width):
    before, after = np.random.default_rng(0).integers(0, 11, (2, 80))
    expected = lower_bound(sample_of(after - before, -10, 10), 0.025) / 10
    differences = (low + after / 10 * width) - (low + before / 10 * width)

    bound = lower_bound(sample_of(differences, -width, width), 0.025)

    assert bound / width == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("shape", ["uniform", "tied", "at both ends", "one high outlier"])
def test_the_bound_falls_with_alpha_and_when_a_score_drops_to_the_bottom(shape):
    rng = np.random.default_rng(0)
    for cases in [30, 100] * 15:
        scores = SHAPES[shape](rng, cases)
        bound = lower_bound(sample_of(scores), 0.025)

        assert scores.min() <= lower_bound(sample_of(scores), 0.005) <= bound < scores.mean()
        scores[rng.integers(cases)] = 0
        assert lower_bound(sample_of(scores), 0.025) <= bound + 1e-12


def test_swapping_the_runs_mirrors_the_interval_and_row_order_changes_nothing():
    before, after = (
        scores_frame(scores, (0, 1)) for scores in np.random.default_rng(0).random((2, 1, 60))
    )
    policy = {
        "version": 1,
        "metrics": {"t0": {"method": "bootstrap", "direction": "maximize"}},
        "rules": [{"id": "better", "kind": "superiority", "metric": "t0"}],
    }

    [forward] = oloproof.compare(before, after, policy).metrics
    [backward] = oloproof.compare(after.reverse(), before, policy).metrics

    assert forward.method == "bootstrap"
    assert (backward.lower, backward.upper) == (-forward.upper, -forward.lower)
