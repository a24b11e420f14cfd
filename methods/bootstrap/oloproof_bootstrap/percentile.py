"""The percentile bootstrap of a mean, at a cost that barely grows with the number of cases.

A resample takes each case a Poisson(1) number of times, so one set of draws serves samples of any
size. Sorted cases are cut into blocks: single cases at both ends, where outliers are, and ever
larger blocks towards the middle. Only each block's count is drawn, and one normal variable stands
for which of its cases were taken. That changes neither the mean nor the variance of the result.
"""

import math
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
lazy from numpy.typing import NDArray

from oloproof import Sample

FEWEST_CASES = 30
RESAMPLES = 9_999
SEED = 0
BLOCK_GROWTH = 1.5
# Differences such as 0.3 - 0.2 and 0.2 - 0.1 vary by rounding alone, and count as constant.
ROUNDING = 1e-12


class Resamples(NamedTuple):
    """The blocks, and what each resample takes from them."""

    starts: NDArray[np.int64]
    sizes: NDArray[np.int64]
    draws: NDArray[np.float64]  # A row per block, a column per resample.
    taken: NDArray[np.float64]
    normals: NDArray[np.float64]


def lower_bound(sample: Sample, alpha: float) -> float | None:
    """Return the `alpha` quantile of the resampled means.

    There is none for too few cases, for constant data, or for a tail too thin to hold a resample.
    """
    cases = int(sample.counts.sum())
    rank = math.floor((RESAMPLES + 1) * alpha)
    if cases < FEWEST_CASES or rank < 1:
        return None
    least, most = float(sample.values[0]), float(sample.values[-1])
    if most - least <= ROUNDING * max(abs(sample.low), abs(sample.high)):
        return None

    starts, sizes, draws, taken, normals = resamples(cases)
    unit = max(abs(least), abs(most))  # So that no square overflows or vanishes.
    values = np.repeat(sample.values / unit, sample.counts)
    means = np.add.reduceat(values, starts) / sizes
    values -= np.repeat(means, sizes)
    variances = np.add.reduceat(np.square(values, out=values), starts) / sizes

    resampled = (means @ draws + np.sqrt(variances @ draws) * normals) / taken
    resampled.partition(rank - 1)
    return min(max(float(resampled[rank - 1]) * unit, least), most)


@lru_cache(maxsize=8)
def resamples(cases: int) -> Resamples:
    """Draw by rank alone, so that row order, ties and units cannot change the draw."""
    edges = [0]
    while (edge := max(edges[-1] + 1, int(edges[-1] * BLOCK_GROWTH))) < cases / 2:
        edges.append(edge)
    starts = np.array([*edges, *(cases - edge for edge in reversed(edges[1:]))])
    sizes = np.diff(starts, append=cases)

    lower = [block_draws(start, end - start) for start, end in pairwise(edges)]
    middle = block_draws(edges[-1], cases - 2 * edges[-1])
    # The upper blocks borrow the lower blocks' draws from the resample before.
    upper = np.roll(lower[::-1], 1, axis=1)
    draws = np.vstack((lower, middle, upper), dtype=np.float64)
    return Resamples(starts, sizes, draws, draws.sum(axis=0), stream().standard_normal(RESAMPLES))


@lru_cache(maxsize=128)
def block_draws(start: int, size: int) -> NDArray[np.int64]:
    return stream(start, size).poisson(size, RESAMPLES)


def stream(*key: int) -> np.random.RandomState:
    """Unlike Generator, RandomState keeps its draws from one numpy release to the next."""
    return np.random.RandomState(np.random.PCG64(np.random.SeedSequence(SEED, spawn_key=key)))
