"""The `promptfoo` score source and its options."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from oloproof import Event, Model, ScoreSource
lazy from oloproof_promptfoo.scores import read_scores


class PromptfooOptions(Model):
    """Read one prompt on one provider from the output of `promptfoo eval`."""

    results: Path = Field(description="The .json or .jsonl file from `promptfoo eval -o`.")
    column: int | None = Field(
        default=None, ge=0, description="The column (promptIdx, from 0), if there are several."
    )
    provider: str | None = Field(
        default=None, description="The label or ID of the provider, if there are several."
    )
    id_key: str | None = Field(
        default=None,
        description="The key in the metadata of each test that names it. By default, a test is "
        "known by a digest of its vars.",
    )


def read(options: PromptfooOptions) -> Iterator[Event]:
    return read_scores(options)


SOURCE = ScoreSource("promptfoo", PromptfooOptions, read, arguments=("results",))
