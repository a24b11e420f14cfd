"""Whether an evaluator may be relied on in one decision."""

from collections.abc import Collection
from operator import attrgetter
from typing import Literal

from oloproof.judges.audits import Auditor
from oloproof.judges.checks import Requirements
from oloproof.judges.entries import Retirement
from oloproof.judges.findings import Audit, Signature
from oloproof.judges.labels import Labels
from oloproof.models import Model
from oloproof.scores.instrument import Instrument

Status = Literal[
    "measured",
    "validated",
    "unchecked",
    "too_few_labels",
    "unsigned",
    "not_established",
    "refuted",
    "retired",
]


class Standing(Model):
    """An evaluator's standing under one policy. The first of its `audits` is the most telling.

    `too_high` and `too_low` are the most that any labels show it to lean, as shares of its scale.
    """

    criterion: str
    evaluator: str
    judge: str | None
    status: Status
    signed: Signature | None = None
    retired: Signature | None = None
    audits: tuple[Audit, ...] = ()
    too_high: float = 0.0
    too_low: float = 0.0

    @property
    def trusted(self) -> bool:
        return self.status in ("measured", "validated")


def standing_of(
    instrument: Instrument,
    labels: Labels,
    asked: Requirements,
    *,
    is_measured: bool,
    runs: Collection[str] | None = None,
) -> Standing:
    """Weigh an evaluator's labels for a decision on `runs`, or for any if that is None."""
    plain = Standing(
        criterion=instrument.criterion,
        evaluator=instrument.id,
        judge=instrument.judge,
        status="measured" if is_measured and not instrument.judge else "unchecked",
    )
    if plain.trusted or instrument.id not in labels.instruments:
        return plain
    auditor = Auditor(instrument, labels, asked)
    # One that names no judge cannot be told from another, so only these runs speak for it.
    speaking = None if instrument.judge else runs
    audits = tuple(a for a in auditor.audits() if speaking is None or a.run in speaking)
    too_high, too_low = auditor.leanings(speaking)
    retirement = min(
        labels.of_kind(Retirement, instrument.id), key=attrgetter("time", "by"), default=None
    )
    status = "retired" if retirement else "refuted" if auditor.is_refuted else _status(audits)
    return plain.model_copy(
        update={
            "status": status,
            "signed": audits[0].signed if status == "validated" else None,
            "retired": retirement and Signature(by=retirement.by, time=retirement.time),
            "audits": audits,
            "too_high": too_high,
            "too_low": too_low,
        }
    )


def _status(audits: tuple[Audit, ...]) -> Status:
    if not audits:
        return "unchecked"
    if audits[0].passes:
        return "validated" if audits[0].signed else "unsigned"
    return "not_established" if any(audit.findings for audit in audits) else "too_few_labels"
