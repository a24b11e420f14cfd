"""Which cases moved between two runs, and how well their IDs pair."""

import numpy as np

from oloproof.evidence.cohort import Cohort
from oloproof.models import Model

CHANGES_KEPT = 5
IDS_SHOWN = 3


class Change(Model):
    """One case's value in the baseline and in the candidate."""

    metric: str
    case_id: str
    baseline: float
    candidate: float


class Mismatch(Model):
    """Under half of the IDs are in both runs. A few of the others are given from each side."""

    paired: int
    cases: int
    only_baseline: tuple[str, ...]
    only_candidate: tuple[str, ...]


def largest_changes(cohort: Cohort, criterion: str) -> list[Change]:
    """Return the cases that fell most, then those that rose most. Ties go by ID."""
    before, after = cohort.values(0, criterion), cohort.values(1, criterion)
    changes = []
    for fall in (before - after, after - before):
        moved = np.flatnonzero(fall > 0)
        if len(moved) > CHANGES_KEPT:
            moved = moved[fall[moved] >= np.partition(fall[moved], -CHANGES_KEPT)[-CHANGES_KEPT]]
        changes += [
            Change(
                metric=criterion,
                case_id=cohort.cases[int(cohort.listed(criterion)[row])],
                baseline=before[row],
                candidate=after[row],
            )
            for row in moved[np.argsort(-fall[moved], kind="stable")[:CHANGES_KEPT]]
        ]
    return changes


def mismatch_of(cohort: Cohort) -> Mismatch | None:
    before, after = (run.cases for run in cohort.runs)
    paired = len(before) + len(after) - len(cohort.cases)
    if 2 * paired >= len(cohort.cases):
        return None
    return Mismatch(
        paired=paired,
        cases=len(cohort.cases),
        only_baseline=tuple(before.filter(~before.is_in(after.implode())).head(IDS_SHOWN)),
        only_candidate=tuple(after.filter(~after.is_in(before.implode())).head(IDS_SHOWN)),
    )
