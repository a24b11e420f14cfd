"""Where an interval and its bars fall on an axis, for any medium to draw."""

from typing import NamedTuple

from oloproof.policy.records import Decision, Metric


class Plot(NamedTuple):
    """Positions from 0 to 1, left to right."""

    lower: float
    upper: float
    estimate: float | None
    floor: float | None
    ceiling: float | None


def plot_of(metric: Metric) -> Plot | None:
    """Lay out an interval with its rule's floor and ceiling, or give None if there is none."""
    if metric.lower is None or metric.upper is None:
        return None
    bars = (metric.floor, metric.ceiling) if isinstance(metric, Decision) else (None, None)
    points = [p for p in (metric.lower, metric.upper, metric.estimate, *bars) if p is not None]
    start, span = min(points), max(points) - min(points) or 1.0

    def position(value: float) -> float:
        return 0.08 + 0.84 * (value - start) / span

    optional = (None if value is None else position(value) for value in (metric.estimate, *bars))
    return Plot(position(metric.lower), position(metric.upper), *optional)
