"""The fields that we read of promptfoo's output, as JSON or JSON Lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from oloproof import JsonReader, open_input

KIND = "the .json or .jsonl file from `promptfoo eval -o`"


class Assertion(Struct, rename="camel", omit_defaults=True, gc=False):
    type: str = ""
    metric: str | None = None
    value: Any = None
    threshold: float | None = None
    weight: float | None = None
    provider: Any = None
    rubric_prompt: Any = None
    config: Any = None
    transform: Any = None
    context_transform: Any = None
    members: list[Assertion] | None = field(default=None, name="assert")


class Settings(Struct, rename="camel", gc=False):
    repeat: int | None = None
    provider: Any = None
    rubric_prompt: Any = None


class Test(Struct, gc=False):
    description: str | None = None
    vars: Any = None
    metadata: dict[str, Any] | None = None
    threshold: float | None = None
    options: Settings | None = None
    assertions: list[Assertion] | None = field(default=None, name="assert")


class Marks(Struct, rename="camel", gc=False):
    grader_error: Any = None


class Label(Struct, gc=False):
    """Which assertion a result belongs to."""

    type: str = ""
    metric: str | None = None


class Component(Struct, gc=False):
    reason: Any = None
    assertion: Label | None = None
    metadata: Marks | None = None


class Grading(Struct, rename="camel", gc=False):
    reason: Any = None
    component_results: list[Component | None] | None = None


class Provider(Struct, frozen=True, gc=False):
    id: str = ""
    label: str | None = None


class Row(Struct, rename="camel", gc=False):
    prompt_idx: int
    test_case: Test
    success: bool
    score: float | None = None
    named_scores: dict[str, float | None] | None = None
    provider: Provider = Provider()
    repeat_index: int = 0
    failure_reason: int | None = None
    error: Any = None
    grading_result: Grading | None = None


class Stats(Struct):
    successes: int = 0
    failures: int = 0
    errors: int = 0


class Summary(Struct):
    version: int | None = None
    results: list[Row] = []
    stats: Stats | None = None


class Piece(Struct, rename="camel"):
    """Some of a file."""

    results: Summary = field(default_factory=Summary)
    runtime_options: Settings | None = None


def read_results(path: Path) -> Iterator[Piece]:
    """Give the file a piece at a time."""
    with open_input(path) as stream:
        if path.suffix.lower() != ".jsonl":
            yield from JsonReader(Piece, path, KIND).pieces(stream, depth=3)
            return
        reader = JsonReader(Row, path, KIND)
        for line, text in reader.lines(stream):
            yield Piece(Summary(results=[reader.decode(text, line)]))
