"""Asks a method for an interval, and refuses an answer that is nonsense."""

import math
from typing import NamedTuple

from oloproof.errors import PluginError, quoted
from oloproof.evidence.observed import Observed, mirrored
from oloproof.hookspecs import Sample, StatisticalTest
from oloproof.plugins import installed_plugins

DEFAULT_METHOD = "exact"


class Interval(NamedTuple):
    lower: float
    upper: float


def method_named(name: str = DEFAULT_METHOD) -> StatisticalTest:
    return installed_plugins().methods[name]


def interval_of(observed: Observed, method: StatisticalTest, level: float) -> Interval | None:
    """Bound the mean at a two-sided level, whatever the missing values are."""
    # Filled-in values must not lend an approximate method the size or spread that it lacks.
    is_padded = observed.missing and not method.guaranteed
    if is_padded and lower_bound(observed.complete, method, (1 - level) / 2) is None:
        return None
    return bounds_between(observed.lowest, observed.highest, method, level)


def bounds_between(
    lowest: Sample, highest: Sample, method: StatisticalTest, level: float
) -> Interval | None:
    """Take the lower bound from one sample, and the upper bound from the other."""
    alpha = (1 - level) / 2
    lower = lower_bound(lowest, method, alpha)
    upper = None if lower is None else lower_bound(mirrored(highest), method, alpha)
    if lower is None or upper is None:
        return None
    if lower > -upper:
        raise _broken(method, "gave a lower bound above its upper bound")
    return Interval(lower + 0.0, 0.0 - upper)


def lower_bound(sample: Sample, method: StatisticalTest, alpha: float) -> float | None:
    """Bound a mean from below, erring at most `alpha` of the time."""
    if not len(sample.values):
        return None
    try:
        bound = method.lower_bound(sample, alpha)
        if bound is None:
            return None
        bound = float(bound)
    except Exception as error:
        raise PluginError.from_crash(f"The method {quoted(method.name)}", error) from error
    if not math.isfinite(bound) or bound > sample.high:
        raise _broken(method, "gave a bound that is not a number on the scale")
    return max(bound, sample.low)


def _broken(method: StatisticalTest, problem: str) -> PluginError:
    return PluginError(f"The method {quoted(method.name)} {problem}, so nothing was decided.")
