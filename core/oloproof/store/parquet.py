"""A run as an immutable Parquet file."""

import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

import polars as pl
from pydantic import TypeAdapter

from oloproof.errors import OloproofError
from oloproof.files import name_of, written_whole
from oloproof.scores.instrument import Instrument
from oloproof.scores.run import Run

FORMAT = 1


def write_run(run: Run, path: Path) -> None:
    about = {"format": FORMAT, "instruments": [asdict(i) for i in run.instruments.values()]}
    with written_whole(path) as aside, aside.open("wb") as stream:
        run.table.write_parquet(
            stream, compression="lz4", statistics=False, metadata={"oloproof": json.dumps(about)}
        )


def read_run(path: Path) -> Run:
    """Read a run back. Its ID is worked out again, so no damage can pass for scores."""
    try:
        data = path.read_bytes()
        about = json.loads(pl.read_parquet_metadata(data)["oloproof"])
        instruments = _instruments().validate_python(about["instruments"])
        run = Run.of(pl.read_parquet(data), {i.criterion: i for i in instruments})
    except (Exception, pl.exceptions.PanicException) as error:
        raise _damaged(path) from error
    if run.id != path.stem:
        raise _damaged(path)
    return run


@cache
def _instruments() -> TypeAdapter[list[Instrument]]:
    return TypeAdapter(list[Instrument])


def _damaged(path: Path) -> OloproofError:
    return OloproofError(
        f"{name_of(path)} is missing or damaged. Import or run its scores again to mend it."
    )
