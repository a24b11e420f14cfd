"""The fields that we read of a DeepEval test run. DeepEval leaves out any that is null."""

from collections.abc import Iterator
from pathlib import Path

from msgspec import Struct

from oloproof import JsonReader, open_input

KIND = "the JSON file of a DeepEval test run"


class Unread(Struct):
    """An object that only matters by being there."""


class Metric(Struct, rename="camel", gc=False):
    name: str
    score: float | None = None
    success: bool | None = None
    threshold: float | None = None
    strict_mode: bool | None = None
    evaluation_model: str | None = None
    error: str | None = None


class Case(Struct, rename="camel", gc=False):
    name: str
    metrics_data: list[Metric] | None = None
    expectations_data: Unread | None = None


class Run(Struct, rename="camel"):
    test_cases: list[Case] = []
    conversational_test_cases: list[Case] = []
    test_passed: int | None = None
    test_failed: int | None = None
    trace_metrics_scores: Unread | None = None


class _File(Run, rename="camel"):
    test_run_data: Run | None = None  # Where .latest_test_run.json keeps the run.


def read_run(path: Path) -> Iterator[Run]:
    """Give the run a piece at a time."""
    with open_input(path) as stream:
        for piece in JsonReader(_File, path, KIND).pieces(stream, depth=3):
            yield piece.test_run_data or piece
