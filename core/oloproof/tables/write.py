"""Writes a table so that a spreadsheet shows its text as text."""

from pathlib import Path

import polars as pl

from oloproof.errors import InputError
from oloproof.files import name_of, written_whole

# CSV under one of these names would not open.
_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".json")


def write_table(frame: pl.DataFrame, path: Path, *, overwrite: bool = True) -> None:
    """Write JSON Lines if the name ends in `.jsonl` or `.ndjson`, else CSV."""
    if path.suffix.lower() in _OTHER_FORMATS:
        raise InputError(
            f"{name_of(path)}: this writes CSV or JSON Lines. End the name in .csv or .jsonl."
        )
    with written_whole(path, overwrite=overwrite) as aside, aside.open("wb") as stream:
        if path.suffix.lower() in (".jsonl", ".ndjson"):
            frame.write_ndjson(stream)
            return
        # A leading tab stops a formula, and reading trims it off again.
        guarded = frame.with_columns(pl.col(pl.String).str.replace(r"^([=+\-@])", "\t$1"))
        # A spreadsheet may also split at tabs and semicolons, unless they are within quotes, and
        # the scores reader trusts a line break in a cell only under a quoted header.
        splits = pl.any_horizontal(False, pl.col(pl.String).str.contains("[\t;\n]"))
        is_split = guarded.select(splits).to_series().any()
        guarded.write_csv(stream, quote_style="non_numeric" if is_split else "necessary")
