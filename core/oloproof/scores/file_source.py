"""The scores file, as a source to read and as a form to write."""

import os
from pathlib import Path

import polars as pl
from pydantic import Field

from oloproof.errors import InputError
from oloproof.files import Upload, name_of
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
    try:
        return read_table(options.path, COLUMNS)
    except InputError as error:
        if options.path.suffix.lower() in (".json", ".eval") and options.path.exists():
            raise InputError(
                f"{error}\nIf an eval tool wrote this file, add --from TOOL."
            ) from None
        raise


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
    """Write a run as a scores file: JSON Lines if the name ends in `.jsonl`, else CSV.

    It replaces an earlier scores file, but no other, such as one that holds people's labels.
    """
    path = Path(path)
    if path.is_file() and path.stat().st_size and not _is_scores_file(path):
        raise InputError(f"{name_of(path)} exists, and is not a scores file. Choose another name.")
    write_table(scores_frame(run), path)


def _is_scores_file(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.readline(2**16)
    # Twice over, the first line is a table whether it is a header or JSON.
    try:
        read_table(Upload(path.name, first * 2), COLUMNS)
    except InputError:
        return False
    return True
