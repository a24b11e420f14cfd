"""What a score source yields. Only `Score` is required, and the order never matters."""

from dataclasses import dataclass
from typing import NamedTuple


class Score(NamedTuple):
    """One case's result: a number, a pass/fail verdict, or None if it was not scored."""

    case_id: str | int
    criterion: str
    value: float | bool | None


class Attempt(NamedTuple):
    """One try at a case, which is then owed a score under every criterion.

    Yield one per case, or per repeat, whether it crashed or not. Wherever a score is then
    lacking, the case is missing.
    """

    case_id: str | int


@dataclass(frozen=True)
class Criterion:
    """What a tool records about a criterion. The user's options fill in the rest.

    `judge_version` holds all else that defines the instrument: pass threshold, rubric, options.
    `pass_fail` says that 0 and 1 are verdicts; booleans need no such word. `usual_scale` is a
    convention that the tool does not enforce, and gives way to the user's `--scale`.
    """

    name: str
    scale: tuple[float, float] | None = None
    pass_fail: bool = False
    judge: str | None = None
    judge_version: str | None = None
    lower_is_better: bool = False
    usual_scale: tuple[float, float] | None = None


@dataclass(frozen=True)
class Repeats:
    """The tool repeated cases on purpose, so their scores are to be averaged.

    A case with fewer than `count` scores is missing, and one with more is refused. None allows
    any number. With `case_id`, this speaks of that case alone.
    """

    count: int | None = None
    case_id: str | int | None = None


@dataclass(frozen=True)
class PositionalIds:
    """The IDs are mere positions, which is refused unless the user says the order is fixed.

    `remedy` is a sentence on how to name cases in this tool.
    """

    remedy: str


@dataclass(frozen=True)
class Note:
    """A sentence that the user should read, such as what was skipped. It holds no content."""

    text: str


@dataclass(frozen=True)
class Progress:
    """How far a long fetch has come, counted in `unit`."""

    done: int
    total: int | None = None
    unit: str = "cases"


@dataclass(frozen=True)
class Look:
    """Where early stopping ended: under which policy, on what share of α, with what left unrun."""

    policy: str
    share: float
    cases_left: int


@dataclass(frozen=True)
class Execution:
    """How a run that was executed, not imported, came about.

    `measured` names the criteria that involve no judge, and `retried` counts the cases whose
    failure was replaced by a later try.
    """

    name: str | None = None
    measured: tuple[str, ...] = ()
    retried: int = 0
    look: Look | None = None


Event = Score | Attempt | Criterion | Repeats | PositionalIds | Note | Progress | Execution
