"""The exact interval keeps its promise, and the benchmarks can tell when a method does not."""

import numpy as np
import pytest
from scipy import stats

from benchmarks import cases_needed, coverage
from oloproof_exact.gaffke import lower_bound
from tests.methods.samples import counted

TRIALS = 300
SIZES = [5, 30, 150]


@pytest.mark.parametrize("population", coverage.POPULATIONS)
@pytest.mark.parametrize("cases", SIZES)
def test_each_side_errs_no_more_than_promised(population, cases):
    limit = coverage.most_by_chance(TRIALS, figures=2 * len(coverage.POPULATIONS) * len(SIZES))

    rates = coverage.error_rates(coverage.POPULATIONS[population], cases, TRIALS)

    assert rates["exact"].max() <= limit


def test_the_simulation_catches_approximate_methods_on_rare_catastrophes():
    population = coverage.POPULATIONS["Rare catastrophe: near 0.9, zero in 2%"]

    rates = coverage.error_rates(population, 30, TRIALS)

    # They are fooled by nearly every run that holds no catastrophe.
    assert rates["t"][0] == pytest.approx(0.98**30, abs=0.1)
    assert rates["bootstrap"][0] == pytest.approx(0.98**30, abs=0.1)


@pytest.mark.parametrize("cases", [5, 20, 40])
@pytest.mark.parametrize("middle", [0.1, 0.5, 0.9])
def test_over_every_possible_sample_of_three_values_the_error_is_at_most_alpha(cases, middle):
    values = [0, middle, 1]
    outcomes = [(a, b, cases - a - b) for a in range(cases + 1) for b in range(cases + 1 - a)]
    bounds = np.array(
        [lower_bound(counted(dict(zip(values, seen, strict=True))), 0.025) for seen in outcomes]
    )

    errors = [
        stats.multinomial.pmf(outcomes, cases, chances) @ (bounds > chances @ values)
        for chances in np.random.default_rng(0).dirichlet([0.5] * 3, 150)
    ]

    assert 0.015 < max(errors) <= 0.025


@pytest.mark.parametrize("trials", [40, cases_needed.POOL])
def test_the_search_for_cases_needed_finds_the_t_tests_known_power(trials):
    differences = stats.norm.ppf((np.arange(10_000) + 0.5) / 10_000, loc=0.25)
    scenario = cases_needed.Scenario(
        np.array([0 * differences, differences]), (-5, 5), "continuous"
    )

    cases = cases_needed.cases_needed(cases_needed.paired_t, scenario, trials)

    power = stats.nct.sf(stats.t.isf(0.025, cases - 1), cases - 1, 0.25 * cases**0.5)
    assert power == pytest.approx(0.8, abs=0.02)
