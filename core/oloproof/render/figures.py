"""Prints figures. Bounds round outward, and never onto zero or a threshold they differ from."""

import math
from collections.abc import Iterable
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal

lazy from oloproof.policy.records import Decision, Metric

_EXACT = Context(prec=500)


def value_text(metric: Metric, value: float | None, *, unit: bool = True) -> str:
    """Print a value in a metric's terms: `0.712`, `71.2%`, `+0.023` or `+5.3 points`."""
    if value is None:
        return "no estimate"
    return _rounded(metric, value, ROUND_HALF_EVEN, ()) + (_unit(metric) if unit else "")


def bound_text(metric: Metric, bound: float, *, upper: bool, unit: bool = True) -> str:
    marks = [metric.floor, metric.ceiling] if isinstance(metric, Decision) else []
    rounding = ROUND_CEILING if upper else ROUND_FLOOR
    return _rounded(metric, bound, rounding, [0.0, *marks]) + (_unit(metric) if unit else "")


def interval_text(metric: Metric) -> str:
    """Print `[-0.013, +0.058]`, marked if its method is approximate."""
    if metric.lower is None or metric.upper is None:
        return "[no interval]"
    lower = bound_text(metric, metric.lower, upper=False, unit=not metric.paired)
    upper = bound_text(metric, metric.upper, upper=True, unit=not metric.paired)
    return f"[{lower}, {upper}]{'' if metric.guaranteed else ' (approximate)'}"


def estimate_text(metric: Metric) -> str:
    """Print the estimate with its interval."""
    return f"{value_text(metric, metric.estimate)} {interval_text(metric)}"


def bar_text(metric: Metric, bar: float) -> str:
    """Print a threshold or a margin in full, as it was written."""
    return f"{_in_units(metric, bar).normalize(_EXACT):f}{_unit(metric)}"


def level_text(level: float) -> str:
    """Print `95%` or `98.33%`, never rounded up."""
    places = max(2, math.ceil(-math.log10(1 - level)) - 1)
    percent = Decimal(f"{level * 100:.10f}").quantize(Decimal(10) ** -places, ROUND_FLOOR)
    return f"{percent.normalize():f}%"


def counted(count: int, noun: str) -> str:
    """Print `1 case` or `1,200 cases`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 12) -> str:
    """Print `a, b and c`."""
    items = list(names)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def _unit(metric: Metric) -> str:
    if metric.kind != "pass_fail":
        return ""
    return " points" if metric.paired else "%"


def _in_units(metric: Metric, value: float) -> Decimal:
    return Decimal(repr(value + 0.0)).scaleb(2 if metric.kind == "pass_fail" else 0)


def _rounded(metric: Metric, value: float, rounding: str, marks: Iterable[float | None]) -> str:
    exact = _in_units(metric, value)
    avoid = [_in_units(metric, mark) for mark in marks if mark is not None and mark != value]
    places = 1 if metric.kind == "pass_fail" else 3
    if metric.lower is not None and metric.upper is not None and metric.lower < metric.upper:
        places = max(places, 1 - _in_units(metric, metric.upper - metric.lower).adjusted())
    while True:
        shown = exact.quantize(Decimal(1).scaleb(-places), rounding, _EXACT)
        if all(shown.compare(mark) == exact.compare(mark) for mark in avoid):
            return f"{shown:{'+' if metric.paired else ''}zf}"
        places += 1
