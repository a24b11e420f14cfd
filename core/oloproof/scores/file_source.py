"""The scores file, as a source to read and as a form to write."""

import os
from pathlib import Path

import polars as pl
from pydantic import Field

from oloproof.hookspecs import ScoreSource
from oloproof.models import Model
from oloproof.scores.rows import COLUMNS
from oloproof.scores.run import Run
from oloproof.tables.read import read_table
from oloproof.tables.table import Table
from oloproof.tables.write import write_table


class FileOptions(Model):
    path: Path = Field(description="A scores file, CSV or JSON Lines.")


def _read(options: FileOptions) -> Table:
    return read_table(options.path, COLUMNS)


SOURCE = ScoreSource(name="file", options=FileOptions, read=_read, arguments=("path",))


def scores_frame(run: Run) -> pl.DataFrame:
    """Return a run as the rows of a scores file, less the columns that would be empty."""
    instruments = pl.DataFrame(
        [
            (
                name,
                i.kind,
                *((i.kind == "score" and i.scale) or (None, None)),
                i.judge,
                i.judge_version,
            )
            for name, i in run.instruments.items()
        ],
        schema={"criterion": str, "kind": str, "score_min": float, "score_max": float}
        | {"judge": str, "judge_version": str},
        orient="row",
    )
    kind, value = pl.col("kind"), pl.col("value")
    frame = run.table.join(instruments, on="criterion", maintain_order="left").with_columns(
        score=pl.when(kind == "score").then(value),
        passed=pl.when(kind == "pass_fail").then(value == 1),
    )
    return frame.select(c for c in COLUMNS.known if frame[c].null_count() < frame.height)


def write_scores(run: Run, path: str | os.PathLike[str]) -> None:
    """Write a run as a scores file: JSON Lines if the name ends in `.jsonl`, else CSV."""
    write_table(scores_frame(run), Path(path))
