"""Whether a record is the one that the engine makes."""

from collections.abc import Iterator
from typing import Any

from oloproof import Report, Selection

TOLERANCE = 1e-6
_ON_THE_SCALE = ("estimate", "lower", "upper", "ranked_on")
# Whether a store had a run already is no part of a result.
_LOCAL = "reused"


def first_difference(claimed: Report | Selection, made: Report | Selection) -> str | None:
    """Name a field that differs. Figures may be apart by a millionth of their scale."""
    theirs, ours = (record.model_dump(mode="json") for record in (claimed, made))
    return next(_differences(theirs, ours, (), 1.0), None)


def _differences(claimed: Any, made: Any, place: tuple[str, ...], width: float) -> Iterator[str]:
    if isinstance(made, dict) and isinstance(claimed, dict) and claimed.keys() == made.keys():
        scale = _scale_of(made)
        for key in made:
            if key != _LOCAL:
                width = scale[1] - scale[0] if scale and key in _ON_THE_SCALE else 1.0
                yield from _differences(claimed[key], made[key], (*place, key), width)
    elif isinstance(made, list) and isinstance(claimed, list) and len(claimed) == len(made):
        for index, (theirs, ours) in enumerate(zip(claimed, made, strict=True)):
            yield from _differences(theirs, ours, (*place, str(index)), width)
    elif isinstance(made, float) and isinstance(claimed, float):
        if abs(claimed - made) > TOLERANCE * width:
            yield ".".join(place)
    elif claimed != made:
        yield ".".join(place)


def _scale_of(fields: dict[str, Any]) -> list[float] | None:
    """Return a metric's scale or, for a candidate, its objective's."""
    scale = (fields["objective"] if "ranked_on" in fields else fields).get("scale")
    return scale if isinstance(scale, list) else None
