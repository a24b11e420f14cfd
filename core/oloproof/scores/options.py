"""The options that every source takes, for what its tool does not record."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from oloproof.models import Model
from oloproof.scores.instrument import Scale

# Far beyond any real scale, and small enough that no sum of scores can overflow.
SCALE_LIMIT = 1e100


def is_scale(low: float, high: float) -> bool:
    return -SCALE_LIMIT <= low < high <= SCALE_LIMIT


def _check_scale(scale: Scale) -> Scale:
    if not is_scale(*scale):
        raise ValueError("should be two finite numbers, the lower first")
    return scale


_Scale = Annotated[Scale, AfterValidator(_check_scale)]


class CriterionOptions(Model):
    """The scale and judge of one criterion."""

    scale: _Scale | None = None
    judge: str | None = None


class CommonOptions(Model):
    """What the user adds to a tool's records. What the tool does record always stands."""

    scale: _Scale | None = Field(None, description="The scale of scores with none recorded.")
    judge: str | None = Field(None, description="The model that judged, where none is recorded.")
    criterion: tuple[str, ...] = Field((), description="Keep only this criterion. Repeatable.")
    pass_fail: tuple[str, ...] = Field(
        (), description="Read this criterion's 0 and 1 as verdicts. Repeatable."
    )
    fixed_order: bool = Field(
        False, description="Accept IDs that are positions: every run has the same cases in order."
    )
    repeats: Literal["mean"] | None = Field(
        None, description="Average a case's repeats, instead of refusing them."
    )
    criteria: dict[str, CriterionOptions] = Field({}, description="Scale and judge per criterion.")
