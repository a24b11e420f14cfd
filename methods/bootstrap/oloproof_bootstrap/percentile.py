"""The percentile bootstrap of a mean, at a cost that barely grows with the number of cases.

Sorted cases are cut into blocks: single cases at both ends, where outliers are, and ever larger
blocks towards the middle. A resample draws how many cases come from each block, and one normal
variable stands for which ones they were. The resampled mean keeps its exact mean and variance.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from oloproof import Sample

if TYPE_CHECKING:
    from numpy.typing import NDArray

FEWEST_CASES = 30
RESAMPLES = 9_999
SEED = 0
BLOCK_GROWTH = 1.5
# Differences such as 0.3 - 0.2 and 0.2 - 0.1 vary by rounding alone, and count as constant.
ROUNDING = 1e-12


class Resamples(NamedTuple):
    """Each block's first rank and size, each resample's draws from it, and its normal variable."""

    starts: NDArray[np.int64]
    sizes: NDArray[np.int64]
    draws: NDArray[np.float64]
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

    starts, sizes, draws, normals = resamples(cases)
    unit = max(abs(least), abs(most))  # So that no square overflows or vanishes.
    values = np.repeat(sample.values / unit, sample.counts)
    means = np.add.reduceat(values, starts) / sizes
    values -= np.repeat(means, sizes)
    variances = np.add.reduceat(np.square(values, out=values), starts) / sizes

    totals = means @ draws + np.sqrt(variances @ draws) * normals
    totals.partition(rank - 1)
    return min(max(float(totals[rank - 1]) / cases * unit, least), most)


@lru_cache(maxsize=8)
def resamples(cases: int) -> Resamples:
    """Draw by rank alone, so that row order, ties and units cannot change the draw."""
    edges = [0]
    while (edge := max(edges[-1] + 1, int(edges[-1] * BLOCK_GROWTH))) < cases / 2:
        edges.append(edge)
    starts = np.array([*edges, *(cases - edge for edge in reversed(edges[1:]))])
    sizes = np.diff(starts, append=cases)

    # Unlike Generator, RandomState keeps its draws from one numpy release to the next.
    random = np.random.RandomState(np.random.PCG64(SEED))
    draws = random.multinomial(cases, sizes / cases, size=RESAMPLES)
    return Resamples(
        starts, sizes, draws.T.astype(np.float64, order="C"), random.standard_normal(RESAMPLES)
    )
