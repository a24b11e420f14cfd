"""Gaffke's lower bound on a mean (Gaffke 2005; Learned-Miller and Thomas, arXiv 1905.06208)."""

import math

import numpy as np

from oloproof import Sample
from oloproof_exact.dirichlet import Floats, quantile

# A share of the scale larger than the quantile's numerical error, so that the bound errs outward.
OUTWARD = 1e-10
BINS = 512


def lower_bound(sample: Sample, alpha: float) -> float:
    """Return the `alpha` quantile of the mean under flat Dirichlet weights.

    One extra observation at the bottom of the scale stands for what the sample may have missed.
    """
    if not len(sample.values) or sample.values[-1] <= sample.low:
        return sample.low

    # Dividing by a power of two is exact, and keeps the widest scale from overflowing.
    top = float(sample.values[-1])
    unit = math.ldexp(0.5, math.frexp(max(abs(sample.low), abs(top)))[1])
    bottom = sample.low / unit
    span = top / unit - bottom
    values = sample.values / unit
    values -= bottom
    values /= span
    counts = sample.counts.astype(np.float64)
    if len(values) > 4 * BINS:
        values, counts = condense(values, counts)

    share = quantile(np.concatenate(([0.0], values)), np.concatenate(([1.0], counts)), alpha)
    bound = (bottom + span * (share - OUTWARD)) * unit
    return max(sample.low, math.nextafter(bound, -math.inf))


def condense(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Replace each bin of close values by two, with the same count, mean and variance.

    Bins are both narrow and thinly filled, so the lost third moments move the bound by less than
    OUTWARD. Keeping each bin's least value skews it downward, which is the safe way.
    """
    by_width = np.searchsorted(values, np.linspace(values[0], values[-1], BINS))
    by_rank = np.arange(BINS) * len(values) // BINS
    starts = np.sort(np.concatenate((by_width, by_rank)))
    sizes = np.diff(starts, append=len(values))
    starts, sizes = starts[sizes > 0], sizes[sizes > 0]

    least = values[starts]
    excess = values - np.repeat(least, sizes)
    weighted = counts * excess
    first = np.add.reduceat(weighted, starts)
    weighted *= excess
    second = np.add.reduceat(weighted, starts)

    varied = second > 0
    rise = second[varied] / first[varied]
    raised = first[varied] / rise
    kept = np.add.reduceat(counts, starts)
    kept[varied] -= raised
    return np.concatenate((least, least[varied] + rise)), np.concatenate((kept, raised))
