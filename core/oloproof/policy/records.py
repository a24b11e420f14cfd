"""The record of a check or a comparison."""

from typing import Literal

from pydantic import Field

from oloproof.evidence.changes import Change, Mismatch
from oloproof.judges.correction import Corrected
from oloproof.judges.standing import Standing
from oloproof.models import Model
from oloproof.policy.model import Form, Policy
from oloproof.scores.instrument import Kind, Scale
from oloproof.scores.run import Run

State = Literal["PASS", "FAIL", "INSUFFICIENT_EVIDENCE"]


class RunSummary(Model):
    """A run that a decision rests on. `retried` counts failures replaced by a later try."""

    id: str
    name: str | None
    tool: str | None
    reused: bool
    cases: int
    retried: int
    cases_left: int

    @classmethod
    def of(cls, run: Run) -> RunSummary:
        execution = run.execution
        return cls(
            id=run.id,
            name=run.name,
            tool=run.tool,
            reused=run.reused,
            cases=len(run.cases),
            retried=execution.retried if execution else 0,
            cases_left=execution.look.cases_left if execution and execution.look else 0,
        )


class Metric(Model):
    """A criterion's mean or, if `paired`, the mean of candidate minus baseline.

    `scale` is that of the scores, and `n` counts complete cases.
    """

    metric: str
    estimate: float | None
    lower: float | None
    upper: float | None
    level: float
    method: str
    n: int
    missing: int
    excluded: int
    evaluator: str
    paired: bool
    kind: Kind | None
    scale: Scale | None
    groups: int | None
    method_version: str
    guaranteed: bool


class Decision(Metric):
    """A rule's answer, with the figures it rests on.

    To pass, the interval must lie above `floor` and below `ceiling`, where there is one.
    `missing_alone` says that the complete cases would have decided. `cases_needed` is how many
    in all would give an undecided rule an 80% chance of passing. With `corrected`, the figures
    are those of the rate that people would give. `bias` is the judge's, in the metric's units,
    where it could reverse a PASS.
    """

    rule: str
    form: Form
    state: State
    reason: str
    floor: float | None = None
    ceiling: float | None = None
    failures: int | None = None
    max_failures: int | None = None
    missing_alone: bool = False
    cases_needed: int | None = None
    corrected: Corrected | None = None
    bias: float | None = None


class Gate(Model):
    """The verdict. `not_checked` names the comparison rules that had no baseline."""

    verdict: Literal["ALLOW", "WARN", "BLOCK"]
    exit_code: Literal[0, 1, 3]
    reason: Literal["no_baseline"] | None = None
    not_checked: tuple[str, ...] = ()


class Loosening(Model):
    """A bar that is lower than in the base policy, or gone if `now` is None."""

    bar: str
    was: str
    now: str | None


class ReportRecord(Model):
    """All that was found for one run, or for a baseline and a candidate, in that order."""

    schema_version: Literal[1] = Field(default=1, alias="schema")
    runs: tuple[RunSummary, ...]
    metrics: tuple[Metric, ...]
    decisions: tuple[Decision, ...]
    gate: Gate | None
    evaluators: tuple[Standing, ...]
    changes: tuple[Change, ...]
    mismatch: Mismatch | None
    loosened: tuple[Loosening, ...]
    policy: Policy | None

    @property
    def exit_code(self) -> int:
        return self.gate.exit_code if self.gate else 0

    @property
    def settled(self) -> bool:
        """Whether more cases are needless: every rule is decided, or a blocking one has failed."""
        return self.exit_code == 1 or all(
            d.state != "INSUFFICIENT_EVIDENCE" for d in self.decisions
        )
