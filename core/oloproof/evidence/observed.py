"""What the cases say about one mean, with every unknown value at its worst and at its best."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from oloproof.hookspecs import Sample
from oloproof.scores.instrument import Scale

Values = NDArray[np.float64]


@dataclass(frozen=True)
class Observed:
    """`lowest` and `highest` hold every case, filled in; `complete` only those fully scored.

    Where cases are grouped, the samples hold one value a group. The counts are still of cases.
    """

    lowest: Sample
    highest: Sample
    complete: Sample
    n: int
    missing: int
    excluded: int
    groups: int | None = None

    @property
    def estimate(self) -> float | None:
        return mean_of(self.complete) if self.n else None


def sample_of(values: Values, scale: Scale, extra: int = 0, at: float = 0.0) -> Sample:
    """Tally values, and `extra` more that all lie `at` one point."""
    distinct, counts = np.unique(np.append(values, at) if extra else values, return_counts=True)
    if extra:
        counts[np.searchsorted(distinct, at)] += extra - 1
    return Sample(distinct, counts.astype(np.int64, copy=False), *scale)


def mean_of(sample: Sample) -> float:
    return float((sample.values * sample.counts).sum() / sample.counts.sum())


def mirrored(sample: Sample) -> Sample:
    return Sample(-sample.values[::-1], sample.counts[::-1], -sample.high, -sample.low)
