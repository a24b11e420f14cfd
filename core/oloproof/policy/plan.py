"""How many cases would give a rule an 80% chance of passing, under the method actually used.

The answer is the least size at which the method still passes an unlucky sample: the observed
distribution, leant against the rule as far as chance would lean it about one time in five.
"""

import math
from statistics import NormalDist

import numpy as np

from oloproof.evidence.interval import lower_bound
from oloproof.evidence.observed import Observed, mean_of, mirrored
from oloproof.hookspecs import Sample, StatisticalTest
from oloproof.policy.bars import Bar

# A little under 20%, since counts are whole numbers and the chance moves in steps.
_CHANCE_OF_MISSING = 0.18
_MOST_CASES = 10**9
_BINS = 48
_STEPS: list[int] = [digit * 10**power for power in range(9) for digit in (1, 5)]
_NORMAL = NormalDist()


class _Side:
    """A sample that must be shown to lie above a floor."""

    def __init__(self, sample: Sample, floor: float) -> None:
        self.width = sample.high - sample.low
        mean = mean_of(sample)
        variance = np.average((sample.values - mean) ** 2, weights=sample.counts)
        self.floor, self.gap, self.spread = floor, mean - floor, math.sqrt(variance)
        self.sample = _coarsened(sample)
        self.drop = mean - sample.low
        deviations = self.sample.values - mean
        variance = np.average(deviations**2, weights=self.sample.counts)
        self._lean = deviations * (self.spread / variance if variance else 0.0)

    def excess(self, size: int, luck: float, method: StatisticalTest, alpha: float) -> float:
        """How far an unlucky sample's bound falls below the mean, in units of the gap."""
        weights = (self.sample.counts * (1 - self._lean * luck / math.sqrt(size))).clip(0)
        counts = np.diff(np.rint(weights.cumsum() * (size / weights.sum())), prepend=0)
        drawn = self.sample._replace(
            values=self.sample.values[counts > 0], counts=counts[counts > 0].astype(np.int64)
        )
        bound = lower_bound(drawn, method, alpha)
        return 1.5 if bound is None else 1 + (self.floor - bound) / self.gap


def cases_needed(observed: Observed, bar: Bar, method: StatisticalTest, level: float) -> int | None:
    """Count cases, or groups where they are grouped. None means that no number would do."""
    sides = []
    if bar.floor is not None:
        sides.append(_Side(observed.lowest, bar.floor))
    if bar.ceiling is not None:
        sides.append(_Side(mirrored(observed.highest), -bar.ceiling))
    if any(side.gap <= side.width * 1e-12 for side in sides):
        return None
    alpha = (1 - level) / 2
    critical = -_NORMAL.inv_cdf(alpha)
    nearest = min(sides, key=lambda side: side.gap)
    luck = _luck(nearest, sides, critical)
    size = ((critical + luck) * nearest.spread / nearest.gap) ** 2 + nearest.drop / nearest.gap
    failing, passing = 0, _MOST_CASES + 1
    while passing - failing > max(1, 0.02 * failing):
        trial = min(max(round(size), failing + 1), passing - 1)
        excess = max(side.excess(trial, luck, method, alpha) for side in sides)
        if excess < 1:
            passing = trial
        else:
            failing = trial
        # The bound closes in roughly as 1/√n. Overshooting a little brackets the answer.
        size = trial * max(excess, 0.1) ** 1.7 * (0.985 if excess < 1 else 1.015)
        if not failing < size < passing:
            size = math.sqrt(max(failing, 1) * passing)
    return _rounded_up(passing) if passing <= _MOST_CASES else None


def _luck(nearest: _Side, sides: list[_Side], critical: float) -> float:
    """Return the standard errors of bad luck to allow. With two sides, either may miss."""
    luck = -_NORMAL.inv_cdf(_CHANCE_OF_MISSING)
    for far in (side for side in sides if side is not nearest):
        for _ in range(20):
            far_miss = _NORMAL.cdf(critical - (critical + luck) * far.gap / nearest.gap)
            rest = max(_CHANCE_OF_MISSING - far_miss, _CHANCE_OF_MISSING / 2)
            luck = (luck - _NORMAL.inv_cdf(rest)) / 2
    return luck


def _coarsened(sample: Sample) -> Sample:
    """Merge close values, which keeps the search quick however many there are."""
    values, counts = sample.values, sample.counts
    if len(values) <= _BINS:
        return sample
    bins = ((values - values[0]) / (values[-1] - values[0]) * (_BINS - 1)).astype(np.intp)
    sums, sizes = np.bincount(bins, values * counts), np.bincount(bins, counts)
    means = (sums[sizes > 0] / sizes[sizes > 0]).clip(values[0], values[-1])
    return sample._replace(values=means, counts=sizes[sizes > 0].astype(np.int64))


def _rounded_up(size: int) -> int:
    """Round to a step of 1% to 5%: more digits would claim a precision that a forecast lacks."""
    step = max(step for step in _STEPS if step <= max(1, size / 20))
    return -(-size // step) * step
