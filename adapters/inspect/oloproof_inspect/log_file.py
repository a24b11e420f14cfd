"""The fields that we read of an Inspect log, in either of its formats."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from oloproof import InputError, JsonReader, open_input, printable
from oloproof_inspect.archive import Archive

KIND = "an Inspect log, .eval or .json"


class Unread(Struct):
    """An object that only matters by being there."""


class Grade(Struct, gc=False):
    value: Any = None


class Sample(Struct, gc=False):
    id: int | str
    epoch: int = 1
    scores: dict[str, Grade] | None = None
    error: str | Unread | None = None  # Text in a summary, an object in a whole sample.
    invalidation: Unread | None = None


class Dataset(Struct):
    sample_ids: list[int | str] | None = None
    shuffled: bool | None = None


class Config(Struct):
    epochs: int | None = None


class Scorer(Struct):
    name: str
    score_name: str | None = None
    options: dict[str, Any] | None = None


class Spec(Struct):
    model: str
    dataset: Dataset
    config: Config
    scorers: list[Scorer] | None = None
    model_roles: dict[str, Any] | None = None


class Result(Struct):
    scorer: str
    params: dict[str, Any] | None = None


class Results(Struct):
    total_samples: int = 0
    scores: list[Result] = []


class Piece(Struct):
    """Some of a log: its header, some samples, or both."""

    status: str | None = None
    eval: Spec | None = None
    results: Results | None = None
    invalidated: bool = False
    samples: list[Sample] | None = None


def read_log(path: Path) -> Iterator[Piece]:
    """Give the log a piece at a time. A sample that was run again comes again, later."""
    with open_input(path) as stream:
        is_archive = stream.read(2) == b"PK"
        stream.seek(0)
        if is_archive:
            yield from _read_archive(stream, printable(str(path)))
        else:
            yield from JsonReader(Piece, path, KIND).pieces(stream, depth=2)


def _read_archive(stream: IO[bytes], file: str) -> Iterator[Piece]:
    archive = Archive(stream, file)
    name = "header.json" if "header.json" in archive.members else "_journal/start.json"
    if name not in archive.members:
        raise InputError(f"{file} is a zip file with no Inspect header. Give {KIND}.")
    (header,) = JsonReader(Piece, f"{file}: {name}", KIND).pieces(archive.open(name), depth=0)
    yield header

    if header.invalidated:  # Summaries do not say which samples were.
        samples = JsonReader(Sample, f"{file}: a sample", KIND)
        for name in archive.members:
            if name.startswith("samples/") and name.endswith(".json"):
                yield Piece(samples=list(samples.pieces(archive.open(name), depth=0)))
        return
    for name in _summary_names(archive):
        summaries = JsonReader(list[Sample], f"{file}: {name}", KIND)
        for some in summaries.pieces(archive.open(name), depth=1):
            yield Piece(samples=some)


def _summary_names(archive: Archive) -> list[str]:
    if "summaries.json" in archive.members:
        return ["summaries.json"]
    journal = re.compile(r"_journal/summaries/\d{1,9}\.json")
    return sorted(filter(journal.fullmatch, archive.members), key=lambda name: (len(name), name))
