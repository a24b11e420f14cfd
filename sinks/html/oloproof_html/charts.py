"""The geometry of charts. Positions run from 0 to 1, so that a chart fits any width."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from oloproof import Candidate, Decision, Metric
from oloproof.render import Plot, bar_text

_MARGIN = 0.08
_LABEL_HEIGHT = 24
_LEAST_HEIGHT = 150


@dataclass(frozen=True)
class Axis:
    """A range of values that several intervals share."""

    low: float
    high: float

    @classmethod
    def over(cls, metrics: Iterable[Metric], *marks: float | None) -> "Axis":
        values = [value for m in metrics for value in (m.lower, m.upper, m.estimate)]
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


class Point(NamedTuple):
    """A candidate on a trade-off chart. Its name sits at `label_y`, clear of the others."""

    candidate: Candidate
    decision: Decision
    plot: Plot
    y: float
    label_y: float


class TradeOff(NamedTuple):
    """One rule's intervals, each at the height of its candidate's objective, in pixels."""

    points: list[Point]
    height: int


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


def trade_off(candidates: Sequence[Candidate], rule: int) -> TradeOff | None:
    """Chart the objective against the rule at this index, for all who have figures on both."""
    decisions = [candidate.decisions[rule] for candidate in candidates]
    if decisions[0].max_failures is not None:
        return None
    across = Axis.over(decisions, *_bars(decisions[0]))
    drawn = [
        (candidate.objective.estimate, candidate, decision, plot)
        for candidate, decision in zip(candidates, decisions, strict=True)
        if candidate.objective.estimate is not None and (plot := across.plot(decision))
    ]
    if not drawn:
        return None
    drawn.sort(key=lambda row: -row[0])
    up = Axis(drawn[-1][0], drawn[0][0])
    height = max(_LEAST_HEIGHT, round(1.25 * _LABEL_HEIGHT * len(drawn)))
    heights = [round(height * (1 - up.at(row[0])), 1) for row in drawn]
    places = zip(drawn, heights, _spread(heights, height), strict=True)
    return TradeOff([Point(c, d, plot, y, label) for (_, c, d, plot), y, label in places], height)


def _bars(metric: Metric) -> tuple[float | None, float | None]:
    return (metric.floor, metric.ceiling) if isinstance(metric, Decision) else (None, None)


def _spread(heights: Sequence[float], limit: float) -> list[float]:
    """Move rising positions apart until no labels overlap: down first, then up from the end."""
    spread = list(heights)
    for index in range(1, len(spread)):
        spread[index] = max(spread[index], spread[index - 1] + _LABEL_HEIGHT)
    room = limit - _LABEL_HEIGHT / 2
    for index in reversed(range(len(spread))):
        spread[index] = round(min(spread[index], room), 1)
        room = spread[index] - _LABEL_HEIGHT
    return spread
