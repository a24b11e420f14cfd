"""What the evaluators share: picking a field, and naming the instrument."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from oloproof import Criterion, Model, OloproofError, Setting, Trial, digest_of, quoted


def _rising(scale: tuple[float, float]) -> tuple[float, float]:
    if scale[0] >= scale[1]:
        raise ValueError("should give the lowest possible value first, then a higher one")
    return scale


Scale = Annotated[tuple[float, float], AfterValidator(_rising)]


class OutputOptions(Model):
    output: str | None = Field(
        None, description="The output's field, such as `usage.cost`. By default, the whole output."
    )

    def output_of(self, trial: Trial) -> Any:
        return trial.output if self.output is None else pick(trial.output, self.output, "output")


def pick(record: Any, path: str, noun: str) -> Any:
    """Follow a dotted path through objects and lists. A key may itself hold dots."""
    if isinstance(record, Mapping) and path in record:
        return record[path]
    for step in path.split("."):
        if isinstance(record, Mapping) and step in record:
            record = record[step]
        elif isinstance(record, list) and step.isdecimal() and int(step) < len(record):
            record = record[int(step)]
        else:
            raise OloproofError(f"The {noun} has no field {quoted(path)}.")
    return record


def criterion_of(
    kind: str, definition: object, setting: Setting, scale: Scale | None = None
) -> Criterion:
    """Make a criterion that changes with its definition, so that looser is never seen as better."""
    if isinstance(definition, Model):
        definition = definition.model_dump(mode="json", exclude_defaults=True)
    version = f"{kind} {digest_of(definition)[:16]}"
    return Criterion(setting.criterion, scale, pass_fail=scale is None, judge_version=version)
