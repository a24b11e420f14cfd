"""What produced a criterion's scores, and whether two runs used the same one."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Literal

from oloproof.errors import InputError, quoted
from oloproof.models import digest_of

Kind = Literal["score", "pass_fail"]
Scale = tuple[float, float]

LOWER_IS_BETTER = "lower is better"


@dataclass(frozen=True)
class Instrument:
    """A criterion's evaluator. Kind and scale are None if nothing was scored or declared."""

    criterion: str
    kind: Kind | None
    scale: Scale | None
    judge: str | None = None
    judge_version: str | None = None

    @cached_property
    def id(self) -> str:
        return f"ev_{digest_of(asdict(self))[:16]}"

    @property
    def lower_is_better(self) -> bool:
        return (self.judge_version or "").endswith(LOWER_IS_BETTER)


def shared_instrument(instruments: Mapping[str, Instrument], unscored: set[str]) -> Instrument:
    """Return the one instrument that the named runs used, or refuse.

    A run in `unscored` has no score under this criterion, so it may leave any field empty.
    """
    first, shared = max(
        instruments.items(), key=lambda run: (run[0] not in unscored, run[1].kind is not None)
    )
    for name, other in instruments.items():
        for field in ("kind", "scale", "judge", "judge_version"):
            ours, theirs = getattr(shared, field), getattr(other, field)
            if ours != theirs and not (theirs is None and name in unscored):
                raise InputError(
                    f"{quoted(shared.criterion)} has {describe(field, ours)} in {first} but "
                    f"{describe(field, theirs)} in {name}. These are two instruments, and their "
                    "difference would be mistaken for the system's. Score both the same way."
                )
    return shared


def describe(field: str, value: str | float | Scale | None) -> str:
    """Word one field of an instrument, to follow "has"."""
    if value is None:
        return f"no {field}"
    if isinstance(value, tuple):
        return f"the scale {value[0]:.15g}..{value[1]:.15g}"
    if field == "kind":
        return "pass/fail verdicts" if value == "pass_fail" else "numeric scores"
    return f"{field} {quoted(value) if isinstance(value, str) else f'{value:.15g}'}"
