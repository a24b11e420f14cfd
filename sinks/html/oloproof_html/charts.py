"""The geometry of charts. Positions run from 0 to 1, so that a chart fits any width."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from oloproof import Decision, Metric
from oloproof.render import Plot, bar_text

_MARGIN = 0.08


@dataclass(frozen=True)
class Axis:
    """A range of values that several intervals share."""

    low: float
    high: float

    @classmethod
    def over(cls, metrics: Iterable[Metric], *marks: float | None) -> Axis:
        values = [value for m in metrics for value in (m.lower, m.upper, m.estimate, *_bars(m))]
        known = [value for value in (*values, *marks) if value is not None]
        return cls(min(known, default=0), max(known, default=0))

    def at(self, value: float) -> float:
        share = (value - self.low) / (self.high - self.low) if self.high > self.low else 0.5
        return _MARGIN + (1 - 2 * _MARGIN) * share

    def plot(self, metric: Metric) -> Plot | None:
        if metric.lower is None or metric.upper is None:
            return None
        marks = (metric.estimate, *_bars(metric))
        optional = (None if mark is None else self.at(mark) for mark in marks)
        return Plot(self.at(metric.lower), self.at(metric.upper), *optional)


class Label(NamedTuple):
    text: str
    position: float
    anchor: str


def own_axis(metric: Metric) -> Axis:
    """Set a change against zero, and a mean on its whole scale."""
    if metric.paired:
        reach = max(abs(value or 0) for value in (metric.lower, metric.upper, metric.estimate))
        return Axis(-reach, reach)
    return Axis.over([metric], *(metric.scale or ()))


def bar_label(decision: Decision, plot: Plot) -> Label:
    """Name a rule's threshold, turned so that the words stay inside the chart."""
    places = [place for place in (plot.floor, plot.ceiling) if place is not None]
    position = sum(places) / len(places)
    bar = decision.ceiling or decision.floor or 0.0
    size = bar_text(decision, bar)
    text = {
        "min": f"at least {size}",
        "max": f"at most {size}",
        "superiority": "no change",
        "non_inferiority": f"margin {size}",
        "equivalence": f"margin ±{size}",
    }[decision.form]
    return Label(
        text, position, "start" if position < 0.2 else "end" if position > 0.8 else "middle"
    )


def _bars(metric: Metric) -> tuple[float | None, float | None]:
    return (metric.floor, metric.ceiling) if isinstance(metric, Decision) else (None, None)
