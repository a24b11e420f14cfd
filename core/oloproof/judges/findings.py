"""The record of what one run's labels show about a judge. It never names a case."""

from datetime import datetime
from typing import Literal

from oloproof.models import Model

Check = Literal["agreement", "chance", "bias", "skipped", "retry"]


class Bounds(Model):
    """A mean on the complete cases, and its interval with the others at their worst."""

    estimate: float | None
    lower: float
    upper: float


class Confusion(Model):
    """`counts[i][j]` cases were put in class i by the judge, and in class j by a person."""

    classes: tuple[str, ...]
    counts: tuple[tuple[int, ...], ...]


class Signature(Model):
    by: str
    time: datetime


class Findings(Model):
    """The checks at the size that decides. Values are rescaled to 0..1.

    `counted` is less than `size` only under group_by. `unknown` of those are unlabelled or
    unscored, and `contested` were changed once the checks could be seen. `tries` counts the
    earlier looks at other runs, each of which halves this look's share of α. `too_high` and
    `too_low` are how far the judge leans each way, where that is established, and else 0.
    """

    size: int
    counted: int
    unknown: int
    contested: int
    tries: int
    level: float
    confusion: Confusion
    agreement: Bounds
    minimum_agreement: float
    chance_p: float
    balanced_p: float | None
    bias: Bounds
    maximum_bias: float | None
    too_high: float
    too_low: float
    failed: tuple[Check, ...]
    refutes: bool

    @property
    def alpha(self) -> float:
        """How often each one-sided check may err."""
        return (1 - self.level) / 2


class Audit(Model):
    """One run's labels. There are no `findings` until the first size is nine-tenths labelled.

    `next_size` is the sample to ask for next, which has `more_labels` cases still to label.
    `wants_balanced` says that a balanced draw would serve better.
    """

    run: str
    cases: int
    labelled: int
    findings: Findings | None
    signed: Signature | None
    next_size: int | None
    more_labels: int
    wants_balanced: bool

    @property
    def passes(self) -> bool:
        return self.findings is not None and not self.findings.failed
