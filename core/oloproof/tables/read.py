"""Reads a file or a Python value as a table of text cells."""

import re
from dataclasses import replace

import polars as pl

from oloproof.errors import InputError
from oloproof.files import MIB, File, name_of, read_text
from oloproof.tables.delimited import read_delimited
from oloproof.tables.json_lines import read_json_lines
from oloproof.tables.table import LINE, Columns, Table

SIZE_LIMIT = 2048 * MIB


def read_table(file: File, columns: Columns) -> Table:
    """Read CSV or JSON Lines, whichever the content is. Cells are trimmed; an empty one is null."""
    name = name_of(file)
    data = read_text(file, SIZE_LIMIT).encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    is_json = re.match(rb"\s*(\{|\[\s*\{)", data) or name.lower().endswith((".jsonl", ".ndjson"))
    table = (read_json_lines if is_json else read_delimited)(data, name, columns)
    return tidied(table, columns)


def tidied(table: Table, columns: Columns) -> Table:
    """Trim the cells, drop blank rows, and refuse a table with nothing in it."""
    frame = table.frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))
    frame = frame.filter(pl.any_horizontal(False, pl.exclude(LINE).is_not_null()))
    if frame.is_empty():
        raise InputError(f"{table.name}: there are no rows. Check the export that wrote it.")
    columns.require(frame.columns, table.name)
    return replace(table, frame=frame)
