"""The `inspect` score source and its options."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from oloproof import Event, Model, ScoreSource
lazy from oloproof_inspect.scores import read_scores


class InspectOptions(Model):
    """Read the log of an Inspect task."""

    log: Path = Field(description="The .eval or .json log of one task and model.")
    skip_scorer: tuple[str, ...] = Field(
        default=(), description="A scorer, or SCORER.KEY, to leave out: one that gives text, say."
    )


def read(options: InspectOptions) -> Iterator[Event]:
    return read_scores(options)


SOURCE = ScoreSource("inspect", InspectOptions, read, arguments=("log",))
