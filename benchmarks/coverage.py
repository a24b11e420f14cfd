"""How often each side of a 95% interval misses the true mean."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple, SupportsFloat

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy import stats

import oloproof
from benchmarks.harness import Table, report
from oloproof_bootstrap import percentile
from oloproof_exact import gaffke

Floats = NDArray[np.float64]
Scale = tuple[float, float]

SIDE = 0.025
METHODS = {"exact": gaffke.lower_bound, "bootstrap": percentile.lower_bound}


class Population(NamedTuple):
    """Scores with a known mean. `unscored` gives the chance that a score goes missing."""

    draw: Callable[[np.random.Generator, tuple[int, int]], Floats]
    mean: float
    scale: Scale = (0, 1)
    unscored: Callable[[Floats], Floats] | None = None


def discrete(chances: dict[float, float]) -> Population:
    values, weights = np.array(list(chances), dtype=float), list(chances.values())
    return Population(
        lambda rng, shape: rng.choice(values, shape, p=weights),
        float(values @ weights),
        (values.min(), values.max()),
    )


PASS_FAIL = discrete({0: 0.1, 1: 0.9})
LIKERT = discrete({1: 0.03, 2: 0.05, 3: 0.12, 4: 0.35, 5: 0.45})
POPULATIONS = {
    "Pass/fail, 90% pass": PASS_FAIL,
    "Likert 1..5, mostly 4 and 5": LIKERT,
    "Skewed, Beta(0.3, 3)": Population(lambda rng, shape: rng.beta(0.3, 3, shape), 0.3 / 3.3),
    "Rare catastrophe: near 0.9, zero in 2%": Population(
        lambda rng, shape: rng.uniform(0.85, 0.95, shape) * (rng.random(shape) >= 0.02), 0.9 * 0.98
    ),
    "Paired pass/fail: 8% gained, 3% lost": discrete({-1: 0.03, 0: 0.89, 1: 0.08}),
    "Pass/fail, half of failures missing": PASS_FAIL._replace(unscored=lambda x: (x == 0) / 2),
    "Likert, half of 1s and 2s missing": LIKERT._replace(unscored=lambda x: (x <= 2) / 2),
}


def bounds(
    method: Callable[[oloproof.Sample, float], float | None], scores: Floats, scale: Scale
) -> Floats:
    """Return a row of lower and a row of upper bounds, one per row of scores; NaN for none."""
    low, high = scale
    intervals = []
    for trial in scores:
        values, counts = np.unique(trial, return_counts=True)
        sample = oloproof.Sample(values, counts, low, high)
        mirror = oloproof.Sample(-values[::-1], counts[::-1], -high, -low)
        intervals.append((method(sample, SIDE), method(mirror, SIDE)))
    lower, mirrored = np.array(intervals, dtype=float).T
    return np.array([lower, -mirrored])


def t_bounds(scores: Floats) -> Floats:
    """The same for Student's t interval, which leaves missing scores out."""
    known = np.ma.masked_invalid(scores)
    cases = known.count(axis=1)
    margin = stats.t.isf(SIDE, cases - 1) * known.std(axis=1, ddof=1) / np.ma.sqrt(cases)
    return np.array([(known.mean(axis=1) + sign * margin).filled(np.nan) for sign in (-1, 1)])


def scores_frame(scores: Floats, scale: Scale) -> pl.DataFrame:
    """Lay trials out as a scores file, with each trial a criterion: t0, t1 and so on."""
    trial, case = np.indices(scores.shape).reshape(2, -1)
    return pl.DataFrame({"case": case, "trial": trial, "score": scores.ravel()}).select(
        case_id=pl.format("c{}", "case"),
        criterion=pl.format("t{}", "trial"),
        score=pl.col("score").fill_nan(None),
        score_min=scale[0],
        score_max=scale[1],
    )


def checked_bounds(method: str, scores: Floats, scale: Scale) -> Floats:
    """Take bounds from the public API, since it is the core that deals with missing scores."""
    intervals = []
    for batch in np.array_split(scores, math.ceil(len(scores) / 200)):
        policy = {
            "version": 1,
            "metrics": {f"t{trial}": {"method": method} for trial in range(len(batch))},
            "rules": [{"id": "any", "metric": "t0", "min": sum(scale) / 2}],
        }
        result = oloproof.check(oloproof.read_scores(scores_frame(batch, scale)), policy)
        intervals += [(metric.lower, metric.upper) for metric in result.metrics]
    return np.array(intervals, dtype=float).T


def error_rates(population: Population, cases: int, trials: int) -> dict[str, Floats | None]:
    """For each method, how often the lower bound is too high and the upper bound too low."""
    rng = np.random.default_rng(cases)
    scores = population.draw(rng, (trials, cases))
    if population.unscored:
        scores[rng.random(scores.shape) < population.unscored(scores)] = np.nan
        found = {name: checked_bounds(name, scores, population.scale) for name in METHODS}
    else:
        found = {name: bounds(method, scores, population.scale) for name, method in METHODS.items()}
    found["t"] = t_bounds(scores)
    return {
        name: None
        if np.isnan(lower).all()
        else np.mean([lower > population.mean, upper < population.mean], axis=1)
        for name, (lower, upper) in found.items()
    }


def most_by_chance(trials: int, figures: int) -> float:
    """The rate that a sound method's worst figure stays within, in 99 simulations of 100."""
    return float(stats.binom.isf(0.01 / figures, trials, SIDE)) / trials


def percent(rate: SupportsFloat) -> str:
    return f"{float(rate):.1%}"


def coverage_table(sizes: Sequence[int], trials: int) -> Table:
    figures = 2 * len(POPULATIONS) * len(sizes)
    limit = most_by_chance(trials, figures)

    def cell(rates: Floats | None) -> str:
        if rates is None:
            return "no interval"
        return " / ".join(f"**{percent(r)}**" if r > limit else percent(r) for r in rates)

    return Table(
        "Coverage",
        "How often a 95% interval's lower bound is above the true mean / its upper bound is below "
        f"it, in {trials:,} simulated runs a row. The promise is at most 2.5% a side. A rate of "
        f"2.5% has a standard error of {math.sqrt(SIDE * (1 - SIDE) / trials):.2%} here, and bold "
        f"marks those above {limit:.2%}, which chance gives anywhere in a sound method's column "
        "less than one time in 100. The t interval leaves missing scores out. A run for which a "
        "method gives no interval counts as no error.",
        ["Data", "Cases", *METHODS, "t interval"],
        [
            [name, f"{cases:,}", *map(cell, error_rates(population, cases, trials).values())]
            for name, population in POPULATIONS.items()
            for cases in sizes
        ],
    )


def measure(quick: bool) -> list[Table]:
    if quick:
        return [coverage_table([5, 50], 200)]
    return [coverage_table([5, 30, 150, 1_000, 5_000], 3_000)]


if __name__ == "__main__":
    report(measure)
