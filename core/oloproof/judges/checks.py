"""Checks a judge against one run's labels, at the size that decides."""

from typing import NamedTuple

import numpy as np

from oloproof.evidence.interval import Interval, bounds_between, method_named
from oloproof.evidence.observed import Values, sample_of
from oloproof.judges.chance import scores_p, verdicts_p
from oloproof.judges.findings import Bounds, Check, Confusion, Findings
from oloproof.judges.labelled import LabelledDraw, Pairs
from oloproof.judges.sizes import sizes_for
from oloproof.scores.instrument import Scale

# Past this many halvings the level would round to 1, and no judge could pass anyway.
_LEAST_ALPHA = 1e-12


class Requirements(NamedTuple):
    """What a policy asks of a judge."""

    level: float
    minimum_agreement: float
    maximum_bias: float | None
    group_by: str | None


def findings_of(
    draw: LabelledDraw, balanced: LabelledDraw | None, asked: Requirements, tries: int
) -> Findings | None:
    """Make each check. `tries` counts the earlier looks at the judge on other runs."""
    if draw.size is None:
        return None
    pairs = draw.first(draw.size, asked.group_by)
    level = _level(draw, draw.size, asked, tries)
    is_verdict = draw.instrument.kind == "pass_fail"
    agreement, bias = _agreement(pairs, level), _bias(pairs, level)
    chance_p = (verdicts_p if is_verdict else scores_p)(pairs.judge, pairs.person)
    balanced_p = None
    if balanced and balanced.size:
        each = balanced.first(balanced.size, asked.group_by)
        balanced_p = verdicts_p(each.judge, each.person)
    # Each draw gets half of this look's α, so that having both is no second chance.
    passed: dict[Check, bool] = {
        "agreement": agreement.lower >= asked.minimum_agreement,
        "chance": min(chance_p, 1.0 if balanced_p is None else balanced_p) <= (1 - level) / 2,
        "bias": max(-bias.lower, bias.upper) <= (asked.maximum_bias or 1.0),
    }
    if draw.size not in draw.looks and not all(passed.values()):
        passed["skipped"] = False
    too_high, too_low = _leanings(pairs, _level(draw, draw.size, asked))
    return Findings(
        size=draw.size,
        counted=len(pairs.judge),
        unknown=int(np.isnan(pairs.judge).sum()),
        contested=pairs.contested,
        tries=tries,
        level=level,
        confusion=_confusion(pairs, ("pass", "fail") if is_verdict else ("high", "middle", "low")),
        agreement=agreement,
        minimum_agreement=asked.minimum_agreement,
        chance_p=chance_p,
        balanced_p=balanced_p,
        bias=bias,
        maximum_bias=asked.maximum_bias,
        too_high=too_high,
        too_low=too_low,
        failed=tuple(check for check, is_passed in passed.items() if not is_passed),
        refutes=not passed["agreement"] and _is_refuted(draw, asked),
    )


def _level(draw: LabelledDraw, size: int, asked: Requirements, tries: int = 0) -> float:
    """Spend ½, ¼, ⅛, … of α on the looks, in order."""
    share = 0.5 ** (sizes_for(draw.total).index(size) + 1 + tries)
    return 1 - max((1 - asked.level) * share, _LEAST_ALPHA)


def _is_refuted(draw: LabelledDraw, asked: Requirements) -> bool:
    """Every look counts, or the blanks of a later one, taken at their best, could hide it."""
    return any(
        _agreement(draw.first(size, asked.group_by), _level(draw, size, asked)).upper
        < asked.minimum_agreement
        for size in draw.looks
    )


def _agreement(pairs: Pairs, level: float) -> Bounds:
    known = 1 - np.abs(pairs.judge - pairs.person)
    worst = np.where(np.isnan(known), np.fmin(pairs.least, 1 - pairs.most), known)
    interval = _interval(np.nan_to_num(worst), np.nan_to_num(known, nan=1), (0, 1), level)
    return _bounds(known, interval)


def _bias(pairs: Pairs, level: float) -> Bounds:
    lowest = np.nan_to_num(pairs.judge, nan=0) - np.nan_to_num(pairs.most, nan=1)
    highest = np.nan_to_num(pairs.judge, nan=1) - np.nan_to_num(pairs.least, nan=0)
    return _bounds(pairs.judge - pairs.person, _interval(lowest, highest, (-1, 1), level))


def _leanings(pairs: Pairs, level: float) -> tuple[float, float]:
    """Return how far the judge is shown to score too high, and too low.

    A skipped case leans both ways, or skipping could hide a lean. One that the judge left
    unscored leans neither way: a rule already takes it at its worst.
    """

    def lean(gaps: Values) -> float:
        gaps = np.where(pairs.is_labelled, np.nan_to_num(gaps), 1.0)
        return float(gaps.mean()) if _interval(gaps, gaps, (-1, 1), level).lower > 0 else 0.0

    return lean(pairs.judge - pairs.least), lean(pairs.most - pairs.judge)


def _interval(lowest: Values, highest: Values, scale: Scale, level: float) -> Interval:
    samples = sample_of(lowest, scale), sample_of(highest, scale)
    return bounds_between(*samples, method_named(), level) or Interval(*scale)


def _bounds(values: Values, interval: Interval) -> Bounds:
    known = values[~np.isnan(values)]
    estimate = float(known.mean()) if len(known) else None
    return Bounds(estimate=estimate, lower=interval.lower, upper=interval.upper)


def _confusion(pairs: Pairs, classes: tuple[str, ...]) -> Confusion:
    is_known = ~np.isnan(pairs.judge)
    counts = np.histogram2d(
        pairs.judge[is_known], pairs.person[is_known], len(classes), [(0, 1), (0, 1)]
    )[0]
    return Confusion(classes=classes, counts=counts[::-1, ::-1].astype(int).tolist())
