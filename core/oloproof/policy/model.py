"""The policy file."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

import polars as pl
from pydantic import (
    BeforeValidator,
    Field,
    PrivateAttr,
    ValidationInfo,
    field_validator,
    model_validator,
)

from oloproof.documents import Lines, read_document, validated
from oloproof.errors import InputError, quoted
from oloproof.evidence.groups import group_keys, is_group_pattern
from oloproof.evidence.interval import DEFAULT_METHOD
from oloproof.files import File, is_file
from oloproof.models import Model, Number, digest_of, fault_at, folded

_AnyCase = BeforeValidator(lambda word: folded(word) if isinstance(word, str) else word)
_Capitals = BeforeValidator(lambda word: folded(word).upper() if isinstance(word, str) else word)

Direction = Annotated[Literal["maximize", "minimize"], _AnyCase]
Unpassed = Annotated[Literal["FAIL", "INSUFFICIENT_EVIDENCE"], _Capitals]
ComparisonKind = Literal["superiority", "non_inferiority", "equivalence"]
Form = Literal["min", "max", "max_failures"] | ComparisonKind
Name = Annotated[str, Field(min_length=1, max_length=1024)]

# Early stopping looks after these fractions of the cases, and spends these shares of α on them.
LOOKS = ((1 / 16, 0.1), (1 / 8, 0.1), (1 / 4, 0.1), (1 / 2, 0.1), (1.0, 0.6))
_UNPASSED: tuple[Unpassed, ...] = ("FAIL", "INSUFFICIENT_EVIDENCE")


class MetricSettings(Model):
    """How one criterion is to be read."""

    measured: bool = False
    direction: Direction | None = None
    applies_to: Annotated[Literal["all_cases", "listed_cases"], _AnyCase] = "all_cases"
    method: str = DEFAULT_METHOD
    correct_with_labels: bool = False


class Rule(Model):
    """One requirement: a `min`, `max` or `max_failures` on a run, or a `kind` of comparison."""

    id: Name
    metric: Name
    kind: Annotated[ComparisonKind, _AnyCase] | None = None
    min: Number | None = None
    max: Number | None = None
    max_failures: Annotated[int, Field(ge=0, strict=True)] | None = None
    margin: Annotated[Number, Field(gt=0)] | None = None
    direction: Direction | None = None

    @property
    def form(self) -> Form:
        if self.kind:
            return self.kind
        return "min" if self.min is not None else "max" if self.max is not None else "max_failures"

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        given = [k for k in ("kind", "min", "max", "max_failures") if getattr(self, k) is not None]
        if len(given) != 1:
            raise fault_at(
                given[-1] if given else "id",
                f"rule {quoted(self.id)} needs exactly one of min, max, max_failures and kind. "
                "Write one rule for each.",
            )
        needs_margin = self.kind in ("non_inferiority", "equivalence")
        if needs_margin and self.margin is None:
            raise fault_at("kind", f"{self.kind} needs a margin: the change you would tolerate.")
        if self.margin is not None and not needs_margin:
            raise fault_at("margin", f"a {self.form} rule takes no margin. Remove it.")
        return self


class Policy(Model):
    """The rules that a run must meet, and how sure we must be."""

    version: Literal[1] = 1
    confidence_level: Annotated[Number, Field(ge=0.5, le=0.999999)] = 0.95
    require_validated_evaluators: bool = True
    minimum_evaluator_agreement: Annotated[Number, Field(ge=0, le=1)] = 0.70
    maximum_evaluator_bias: Annotated[Number, Field(gt=0, le=1)] | None = None
    block_on: tuple[Unpassed, ...] | None = None
    warn_on: tuple[Unpassed, ...] = ()
    early_stopping: bool = False
    group_by: Name | None = None
    metrics: dict[str, MetricSettings] = Field(default_factory=dict)
    rules: tuple[Rule, ...]

    _lines: Lines = PrivateAttr(Lines("the policy"))
    _directions: dict[str, Direction | None] = PrivateAttr()

    @property
    def digest(self) -> str:
        """Identify the policy by its meaning: layout, comments and defaults do not count."""
        return digest_of(self.model_dump(mode="json", exclude_defaults=True))

    @property
    def blocking(self) -> tuple[Unpassed, ...]:
        if self.block_on is not None:
            return self.block_on
        return tuple(state for state in _UNPASSED if state not in self.warn_on)

    @property
    def minimized(self) -> list[str]:
        """The metrics that are better lower, by their direction or else by having only a `max`."""
        capped = {rule.metric for rule in self.rules if rule.form == "max"}
        capped -= {rule.metric for rule in self.rules if rule.form != "max"}
        return [
            metric
            for metric, direction in self._directions.items()
            if direction == "minimize" or (direction is None and metric in capped)
        ]

    def settings(self, metric: str) -> MetricSettings:
        return self.metrics.get(metric) or MetricSettings()

    def direction_of(self, rule: Rule) -> Direction | None:
        """A metric has one direction, wherever in the policy it is stated."""
        return rule.direction or self._directions.get(rule.metric)

    def groups_of(self, case_ids: Iterable[str]) -> list[str]:
        """Return each case's group. Without `group_by`, a case is a group of its own."""
        if self.group_by is None:
            return list(case_ids)
        return group_keys(pl.Series(list(case_ids), dtype=pl.String), self.group_by).to_list()

    def place(self, *keys: str | int) -> str:
        """Name the file and line of a key, for a message."""
        return self._lines.at(*keys)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Policy) and self.digest == other.digest

    @field_validator("metrics", "warn_on", mode="before")
    @classmethod
    def _allow_empty(cls, value: Any, info: ValidationInfo) -> Any:
        """A key whose entries are all commented out is read as null."""
        return ({} if info.field_name == "metrics" else ()) if value is None else value

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        if isinstance(info.context, Lines):
            self._lines = info.context
        if not self.rules:
            raise fault_at("rules", "there are no rules, so anything would pass. Add one.")
        self._check_states()
        self._check_rules()
        self._check_groups()
        return self

    def _check_states(self) -> None:
        for state in _UNPASSED:
            if (state in self.blocking) == (state in self.warn_on):
                raise fault_at(
                    "block_on", f"{state} must be in exactly one of block_on and warn_on."
                )

    def _check_rules(self) -> None:
        ids: set[str] = set()
        directions = {name: settings.direction for name, settings in self.metrics.items()}
        self._directions = directions
        for index, rule in enumerate(self.rules):
            if rule.id in ids:
                raise fault_at(
                    ("rules", index, "id"), f"{quoted(rule.id)} is used twice. Rename one."
                )
            ids.add(rule.id)
            directions[rule.metric] = directions.get(rule.metric) or rule.direction
            if rule.direction and rule.direction != directions[rule.metric]:
                raise fault_at(
                    ("rules", index, "direction"),
                    f"{quoted(rule.metric)} has both maximize and minimize. Keep the right one.",
                )

    def _check_groups(self) -> None:
        if self.group_by is None:
            return
        if not is_group_pattern(self.group_by):
            raise fault_at(
                "group_by",
                r"group_by must be a pattern with a capture, such as '^(q\d+)-', and with no "
                "look-around or back-reference.",
            )
        for name, settings in self.metrics.items():
            if settings.correct_with_labels:
                raise fault_at(
                    ("metrics", name, "correct_with_labels"),
                    "correct_with_labels needs independent cases. Remove it, or group_by.",
                )


def read_policy(policy: File | Policy | dict[str, Any]) -> Policy:
    """Read a policy from a YAML file, or from a dictionary with the same keys."""
    if isinstance(policy, Policy):
        return policy
    if isinstance(policy, dict):
        return validated(Policy, policy, Lines("the policy"))
    if not is_file(policy):
        raise InputError('Give the policy as a path, such as "release.yaml", or as a dictionary.')
    return read_document(policy, Policy)
