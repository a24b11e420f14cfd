"""Which rows of a long result a page shows. What most needs attention is never the part cut."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from oloproof import Candidate, Change, Decision, Metric, Report, Selection, Standing

ROWS_SHOWN = 100
_WORST_FIRST = ("FAIL", "INSUFFICIENT_EVIDENCE", "PASS")


class Excerpt[Row](NamedTuple):
    """The rows to show, and how many are left out."""

    rows: list[Row]
    rest: int


class Moves(NamedTuple):
    metric: Metric
    changes: list[Change]


def first[Row](rows: Iterable[Row], most: int) -> Excerpt[Row]:
    every = list(rows)
    return Excerpt(every[:most], max(0, len(every) - most))


def decisions(every: Iterable[Decision], most: int) -> Excerpt[Decision]:
    return first(sorted(every, key=lambda decision: _WORST_FIRST.index(decision.state)), most)


def metrics(report: Report, most: int) -> Excerpt[Metric]:
    ruled = _ruled(report)
    return first(sorted(report.metrics, key=lambda metric: metric.metric not in ruled), most)


def standings(record: Report | Selection, most: int) -> Excerpt[Standing]:
    ruled = _ruled(record)
    return first(
        sorted(record.evaluators, key=lambda s: (s.criterion not in ruled, s.trusted)), most
    )


def moves(report: Report, most: int) -> Excerpt[Moves]:
    """Group the changed cases by metric. A group has up to ten rows, so fewer are shown."""
    groups = {m.metric: Moves(m, []) for m in metrics(report, len(report.metrics)).rows}
    for change in report.changes:
        groups[change.metric].changes.append(change)
    return first((group for group in groups.values() if group.changes), max(1, most // 8))


def by_objective(every: Iterable[Candidate], selection: Selection) -> list[Candidate]:
    """Put the best estimate first, whether it qualifies or not."""
    sign = 1 if selection.objective.direction == "minimize" else -1
    return sorted(
        every,
        key=lambda c: math.inf if c.objective.estimate is None else sign * c.objective.estimate,
    )


def rules_each(selection: Selection, most: int) -> int:
    """Say how many rules to show for each candidate, since the two multiply."""
    return max(1, 4 * most // min(most, len(selection.candidates)))


def _ruled(record: Report | Selection) -> set[str]:
    return {rule.metric for rule in record.policy.rules} if record.policy else set()
