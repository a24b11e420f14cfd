"""The pass rate that people would give a run, from the judge's verdicts and a sample of labels."""

from bisect import bisect_left
from functools import cache

import numpy as np

from oloproof.evidence.interval import lower_bound, method_named
from oloproof.evidence.observed import Values, sample_of
from oloproof.judges.findings import Bounds
from oloproof.judges.labelled import LabelledDraw, Pairs
from oloproof.judges.melding import Count, melded_lower
from oloproof.judges.sizes import size_after
from oloproof.models import Model

METHOD, METHOD_VERSION = "melded", "1"

# The share of α that bounds how many cases have no row, and so could not be drawn.
_SHARE_FOR_ABSENT = 0.1


class Corrected(Model):
    """What a corrected rate rests on. `next_size` is the larger sample that would narrow it."""

    run: str
    judge_estimate: float | None
    labels: int
    skipped: int
    contested: int
    next_size: int | None


def corrected_rate(
    run: str, verdicts: Values, absent: int, draw: LabelledDraw | None, level: float
) -> tuple[Bounds, Corrected]:
    """Bound people's pass rate on a run with these `verdicts`, and `absent` cases with no row."""
    pairs = draw.so_far() if draw else Pairs(*np.empty((3, 0)))
    alpha, present = (1 - level) / 2, 1.0
    if absent:
        has_row = sample_of(np.ones(len(verdicts)), (0, 1), absent, 0.0)
        present = lower_bound(has_row, method_named(), alpha * _SHARE_FOR_ABSENT) or 0.0
        alpha *= 1 - _SHARE_FOR_ABSENT
    lower = present * _lowest(verdicts, pairs.judge, pairs.least, alpha)
    upper = 1 - present * _lowest(1 - verdicts, 1 - pairs.judge, 1 - pairs.most, alpha)
    scored, labels = verdicts[~np.isnan(verdicts)], int(pairs.is_labelled.sum())
    basis = Corrected(
        run=run,
        judge_estimate=float(scored.mean()) if len(scored) else None,
        labels=labels,
        skipped=len(pairs.judge) - labels,
        contested=pairs.contested,
        next_size=size_after(labels, len(verdicts))
        if len(scored) and labels < len(verdicts)
        else None,
    )
    return Bounds(estimate=_estimate(basis.judge_estimate, pairs), lower=lower, upper=upper), basis


def _estimate(q: float | None, pairs: Pairs) -> float | None:
    if q is None:
        return None
    strata = [(w, pairs.person[pairs.judge == v]) for w, v in ((q, 1), (1 - q, 0)) if w]
    if not all(len(people) for _, people in strata):
        return None
    return float(sum(weight * people.mean() for weight, people in strata))


def _lowest(verdicts: Values, judge: Values, person: Values, alpha: float) -> float:
    """Bound the rate from below. A case that the judge left unscored fails with both."""
    if not len(verdicts):
        return 0.0
    share = Count(int(np.sum(verdicts == 1)), len(verdicts))
    skipped = int(np.isnan(person).sum())
    passed, failed = (person[judge == verdict] for verdict in (1, 0))
    others = len(person) - len(passed)

    @cache
    def bound(skipped_passes: int) -> float:
        first = Count(int(passed.sum()), len(passed) + skipped_passes)
        return melded_lower(share, first, Count(int(failed.sum()), others - skipped_passes), alpha)

    # A skipped case fails too. Its verdict is not on file, so it goes wherever it costs most.
    return bound(bisect_left(range(skipped), True, key=lambda i: bound(i + 1) >= bound(i)))
