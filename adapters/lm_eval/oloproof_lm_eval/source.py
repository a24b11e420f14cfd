"""The `lm-eval` score source and its options."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import Field

from oloproof import Event, Model, ScoreSource
lazy from oloproof_lm_eval.scores import read_scores


class LmEvalOptions(Model):
    """Read the samples that lm-evaluation-harness logged."""

    results: Path = Field(
        description="A results_<time>.json for every task, or a samples_<task>_<time>.jsonl."
    )
    task: tuple[str, ...] = Field(default=(), description="A task to read. By default, all.")
    id_key: Literal["doc_hash", "doc_id"] = Field(
        default="doc_hash", description="What names a document. doc_id needs --fixed-order."
    )
    partial: bool = Field(
        default=False,
        description="The samples were cut down on purpose: read those that are there.",
    )


def read(options: LmEvalOptions) -> Iterator[Event]:
    return read_scores(options)


SOURCE = ScoreSource("lm-eval", LmEvalOptions, read, arguments=("results",))
