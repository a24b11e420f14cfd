"""Audits each labelled run of an evaluator, so that trying again is never a fresh chance."""

from collections.abc import Collection

from oloproof.judges.checks import Requirements, findings_of
from oloproof.judges.findings import Audit, Findings, Signature
from oloproof.judges.labelled import LabelledDraw
from oloproof.judges.labels import Labels
from oloproof.judges.sizes import size_after
from oloproof.scores.instrument import Instrument

_RARE_BELOW = 10


class Auditor:
    """Weighs an evaluator's labels together with those of its kin: itself under other names."""

    def __init__(self, instrument: Instrument, labels: Labels, asked: Requirements) -> None:
        self._instrument, self._labels, self._asked = instrument, labels, asked
        kin = labels.kin_of(instrument.id)
        self._looked = [draw for ev in kin for draw in labels.draws(ev).values() if draw.looks]
        self._findings = {draw: self._check(draw) for draw in self._looked}

    @property
    def is_refuted(self) -> bool:
        return any(findings.refutes for findings in self._findings.values())

    def leanings(self, runs: Collection[str] | None) -> tuple[float, float]:
        """Return the most that these runs' labels, or any, show it to score too high and low."""
        found = [f for draw, f in self._findings.items() if runs is None or draw.run in runs]
        return max([0.0, *(f.too_high for f in found)]), max([0.0, *(f.too_low for f in found)])

    def audits(self) -> list[Audit]:
        """Put first the run that says most: one that refutes, one that passes, the largest."""
        audits = map(self._audit, self._labels.draws(self._instrument.id).values())

        def rank(audit: Audit) -> tuple[bool, bool, bool, int, str]:
            refutes = bool(audit.findings and audit.findings.refutes)
            return refutes, audit.passes, bool(audit.signed), audit.labelled, audit.run

        return sorted(audits, key=rank, reverse=True)

    def _check(self, draw: LabelledDraw) -> Findings:
        others = (other for other in self._looked if other.fingerprint != draw.fingerprint)
        earlier = sum(time <= draw.looked_at for other in others for time in other.looks.values())
        # With no judge named, each run answers for itself alone.
        tries = earlier if self._instrument.judge else 0
        findings = findings_of(draw, self._balanced(draw), self._asked, tries)
        assert findings is not None
        return findings

    def _balanced(self, draw: LabelledDraw) -> LabelledDraw | None:
        return self._labels.draws(draw.instrument.id, "balanced").get(draw.run)

    def _audit(self, draw: LabelledDraw) -> Audit:
        findings, settled = self._findings.get(draw), 0
        if findings:
            settled = self._size_failed_before(draw)
            if settled >= findings.size:
                findings = findings.model_copy(update={"failed": (*findings.failed, "retry")})
            settled = max(settled, findings.size - ("skipped" in findings.failed))
        next_size = size_after(settled, draw.total)
        more_labels = next_size - draw.labelled_within(next_size)
        balanced = self._balanced(draw)
        return Audit(
            run=draw.run,
            cases=draw.total,
            labelled=len(draw.latest),
            findings=findings,
            signed=_signature(draw, balanced),
            next_size=next_size if more_labels else None,
            more_labels=more_labels,
            wants_balanced=bool(findings and _lacks_one_verdict(findings)),
        )

    def _size_failed_before(self, draw: LabelledDraw) -> int:
        """Return how far these very verdicts had been labelled, in vain, under another name."""
        twins = (o for o in self._looked if o.fingerprint == draw.fingerprint)
        earlier = (self._findings[twin] for twin in twins if twin.looked_at < draw.looked_at)
        return max((found.size for found in earlier if "agreement" in found.failed), default=0)


def _signature(draw: LabelledDraw, balanced: LabelledDraw | None) -> Signature | None:
    """A sign-off on checks that did not pass speaks only for the labels that there were then."""
    changed_at = max(draw.changed_at, (balanced or draw).changed_at)
    valid = [entry for entry in draw.sign_offs if entry.passed or entry.time > changed_at]
    return Signature(by=valid[-1].by, time=valid[-1].time) if valid else None


def _lacks_one_verdict(findings: Findings) -> bool:
    counts = findings.confusion.counts
    is_rare = len(counts) == 2 and min(map(sum, counts)) < _RARE_BELOW
    return is_rare and findings.failed == ("chance",) and findings.balanced_p is None
