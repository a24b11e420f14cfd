"""The record of a selection."""

from typing import Literal

from pydantic import Field

from oloproof.judges.standing import Standing
from oloproof.models import Model
from oloproof.policy.model import Direction, Name, Policy
from oloproof.policy.records import Decision, Metric

Outcome = Literal[
    "selected_lead_established",
    "selected_lead_not_established",
    "selected_only_qualifier",
    "none_qualified",
]


class Objective(Model):
    """What decides among the candidates that qualify."""

    metric: Name
    direction: Direction


class Candidate(Model):
    """One candidate's answers.

    The qualified have a `rank`, from 1, by `ranked_on`: the objective's mean with missing cases
    at their worst. `lead` tests the selected candidate against this one.
    """

    name: str
    run: str
    qualified: bool
    decisions: tuple[Decision, ...]
    objective: Metric
    retried: int
    rank: int | None = None
    ranked_on: float | None = None
    lead: Decision | None = None


class SelectionRecord(Model):
    """Which candidate ships. The qualified come first, in rank order; the rest go by name."""

    schema_version: Literal[1] = Field(default=1, alias="schema")
    id: str
    outcome: Outcome
    selected: str | None
    runner_up: str | None
    in_contention: tuple[str, ...]
    level: float
    candidates: tuple[Candidate, ...]
    reason: Literal["evaluator_not_validated"] | None
    objective: Objective
    evaluators: tuple[Standing, ...]
    policy: Policy
    sentences: tuple[str, ...] = ()

    @property
    def exit_code(self) -> int:
        return 3 if self.selected is None else 0
