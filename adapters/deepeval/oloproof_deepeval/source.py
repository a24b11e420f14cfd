"""The `deepeval` score source and its options."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from oloproof import Event, Model, ScoreSource
lazy from oloproof_deepeval.scores import read_scores


class DeepEvalOptions(Model):
    """Read a test run that DeepEval saved."""

    results_json: Path = Field(description="A test_run_<time>.json, or .latest_test_run.json.")


def read(options: DeepEvalOptions) -> Iterator[Event]:
    return read_scores(options)


SOURCE = ScoreSource("deepeval", DeepEvalOptions, read, arguments=("results_json",))
