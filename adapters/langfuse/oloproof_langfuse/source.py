"""The `langfuse` score source and its options."""

from collections.abc import Iterator
from datetime import datetime
from typing import Literal

from pydantic import Field

from oloproof import Event, Model, ScoreSource
lazy from oloproof_langfuse.experiment import read_experiment  # The SDK is slow to import.


class LangfuseOptions(Model):
    experiment: str = Field(min_length=1, description="The experiment's run name, or its ID.")
    since: datetime = Field(
        description="A date or time before the experiment began. UTC, unless it has an offset."
    )
    scored_by: Literal["api", "eval"] | None = Field(
        default=None, description="Keep only the SDK's scores (api) or the hosted judges' (eval)."
    )


def read(options: LangfuseOptions) -> Iterator[Event]:
    return read_experiment(options.experiment, options.since, options.scored_by)


SOURCE = ScoreSource("langfuse", LangfuseOptions, read, arguments=("experiment", "since"))
