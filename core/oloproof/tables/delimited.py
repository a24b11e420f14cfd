"""Reads CSV as people and spreadsheets save it."""

import csv
import io
import re
from itertools import islice
from typing import NamedTuple

import polars as pl

from oloproof.errors import InputError
from oloproof.models import folded
from oloproof.tables.table import LINE, Columns, Faults, Table

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
HEADER_BYTES = 2**16

_STRAY_CELL = (
    "a cell has no column name above it. Remove that column (in pandas, save with index=False), "
    "or put quotes around a value that holds the separator."
)
_STRAY_QUOTE = 'a quote mark is out of place. Write a cell that holds one as "5"" nail".'


class _Header(NamedTuple):
    line: int
    end: int
    separator: str
    cells: list[str]
    is_quoted: bool


def read_delimited(data: bytes, name: str, columns: Columns) -> Table:
    """Read the rows below the header, which may have a title above it."""
    header = _find_header(data, name, columns)
    named = [index for index, cell in enumerate(header.cells) if cell.strip()]
    names = columns.match((header.cells[i] for i in named), f"{name}, line {header.line}")
    frame = _read_cells(data, header, name)
    table = Table(
        frame.select(LINE, *(pl.col(str(i)).alias(n) for i, n in zip(named, names, strict=True))),
        name,
        separator=header.separator,
        has_quoted_header=header.is_quoted,
    )
    faults = Faults(table)
    stray = pl.exclude(LINE, *map(str, named)).str.strip_chars() != ""
    faults.add_rows(frame.filter(pl.any_horizontal(stray)), _STRAY_CELL)
    faults.raise_any()
    return table


def _find_header(data: bytes, name: str, columns: Columns) -> _Header:
    stream = io.BytesIO(data)
    best, most = None, 0
    above: list[str] = []
    lines = islice(iter(lambda: stream.readline(HEADER_BYTES), b""), HEADER_WITHIN_LINES)
    for number, raw in enumerate(lines, start=1):
        above.append(raw.decode(errors="replace").strip("\r\n").replace("\r", " "))
        for separator in SEPARATORS:
            cells = _split(above[-1], separator)
            known = len({folded(cell) for cell in cells}.intersection(columns.known))
            if known > most:
                is_quoted = above[-1].startswith('"')
                best, most = _Header(number, stream.tell(), separator, cells, is_quoted), known
        if most > 1:
            break
    if best is None:
        raise columns.no_header(name)
    for number, line in enumerate(above[: best.line - 1], start=1):
        cells = _split(line, best.separator)
        # Skipping a row of data as if it were a title would drop a case unseen.
        if len(cells) == len(best.cells) and sum(map(bool, cells)) >= min(3, len(cells)) > 1:
            if most == 1:
                raise columns.no_header(name)
            raise InputError(
                f"{name}, line {number}: this looks like data, but the header is on line "
                f"{best.line}. Move the header to the top."
            )
    return best


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])


def _read_cells(data: bytes, header: _Header, name: str) -> pl.DataFrame:
    # One spare column takes the separator that some programs leave at the end of a row.
    positions = header.separator.join(map(str, range(len(header.cells) + 1)))
    body = b"".join((positions.encode(), b"\n", memoryview(data)[header.end :]))
    try:
        frame = pl.read_csv(body, separator=header.separator, infer_schema=False)
    except pl.exceptions.PolarsError:
        raise _malformed(data, header, name) from None
    line = pl.int_range(pl.len(), dtype=pl.UInt32) + header.line + 1
    if b'"' in body and body.count(b"\n", 0, -1) > frame.height:
        breaks = pl.sum_horizontal(pl.all().str.count_matches("\n", literal=True))
        line += breaks.cum_sum() - breaks
    return frame.with_columns(line.alias(LINE))


def _malformed(data: bytes, header: _Header, name: str) -> InputError:
    """Find the row that Polars could not read; it does not say which."""
    separator = re.escape(header.separator).encode()
    cell = rb'(?:"(?:[^"]++|"")*+"|[^"\n%b]*+)' % separator
    rows = rb"(?:%b(?:%b%b){0,%d}\r?\n)*+" % (cell, separator, cell, len(header.cells))
    sound = re.compile(rows).match(data, header.end)
    start = sound.end() if sound else header.end
    row = data[start : start + HEADER_BYTES].partition(b"\n")[0]
    line = data.count(b"\n", 0, start) + 1
    problem = _STRAY_QUOTE if b'"' in row else _STRAY_CELL
    return InputError(f"{name}, line {line}: {problem}")
