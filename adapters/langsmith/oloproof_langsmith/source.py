"""The `langsmith` score source and its options."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from oloproof import Event, Model, ScoreSource
lazy from oloproof_langsmith.experiment import read_experiment  # The SDK is slow to import.


class LangSmithOptions(Model):
    experiment: str = Field(min_length=1, description="The experiment's name in LangSmith.")
    scored_by: Literal["model", "api", "auto_eval"] | None = Field(
        default=None,
        description="Keep only feedback from evaluate() (model), create_feedback() (api) or "
        "hosted evaluators (auto_eval).",
    )
    subset: bool = Field(
        default=False,
        description="It ran on part of its dataset on purpose, so the rest is not missing.",
    )


def read(options: LangSmithOptions) -> Iterator[Event]:
    return read_experiment(options.experiment, options.scored_by, options.subset)


SOURCE = ScoreSource("langsmith", LangSmithOptions, read, arguments=("experiment",))
