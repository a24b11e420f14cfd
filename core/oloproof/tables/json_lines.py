"""Reads JSON Lines whose objects are flat rows."""

import json
import re
from functools import lru_cache
from typing import Any

import polars as pl

from oloproof.errors import FAULTS_SHOWN, InputError, quoted
from oloproof.tables.table import LINE, Columns, Faults, Table

_ESCAPE = r'\\["\\/bfnrt]|\\u(?:[0-9a-cefA-CEF][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2}'
_STRING = rf'"(?:[^"\\\x00-\x1f]|{_ESCAPE})*"'
_TEXT = rf"(?:{_STRING}|null|0|-?[1-9][0-9]{{0,17}})"
_VALUE = rf"(?:{_STRING}|null|true|false|-?(?:0|[1-9][0-9]{{0,17}})(?:\.[0-9]+)?(?:[eE]-[0-9]+)?)"
_VALUE_COLUMNS = ("score", "passed", "score_min", "score_max")


def read_json_lines(data: bytes, name: str, columns: Columns) -> Table:
    """Read each value as the text it was written as.

    Polars would read the ID `1.0` as `1`, let a repeated key win and overlook an unknown one.
    So it gets only lines that are free of all that; the others are first restated.
    """
    lines = pl.read_lines(data, name="text", row_index_name=LINE, row_index_offset=1)
    lines = lines.filter(pl.col("text").str.contains(r"\S"))
    restater = _Restater(Table(lines, name), columns)
    keys = restater.keys_of(lines.head(100))
    is_plain = lines["text"].str.contains(_plain_line(keys))
    if not is_plain.all():
        restated = restater.restate(lines.filter(~is_plain))
        data = lines["text"].scatter((~is_plain).arg_true(), restated).str.join("\n")[0].encode()
    elif lines.height <= data.count(b"\n", 0, -1):
        data = lines["text"].str.join("\n")[0].encode()
    numbers = lines.select(LINE)
    if not restater.seen:
        return Table(numbers, name)
    frame = pl.read_ndjson(data, schema=dict.fromkeys(restater.seen, pl.String))
    return Table(frame.hstack(numbers), name)


def _plain_line(keys: list[str]) -> str:
    """Match an object with some of these keys, each once, in this order."""
    pairs = [
        rf'"{re.escape(key)}" ?: ?{_VALUE if key in _VALUE_COLUMNS else _TEXT}' for key in keys
    ] or [""]
    return rf"^\{{ ?{pairs[0]}{''.join(f'(?:, ?{pair})?' for pair in pairs[1:])} ?\}}$"


class _Pairs(list[tuple[str, Any]]):
    """A JSON object's pairs, with any repeated key kept."""


class _Restater:
    """Rewrites lines with our column names, and with text for every value."""

    def __init__(self, table: Table, columns: Columns) -> None:
        self.seen: dict[str, None] = {}
        self._faults = Faults(table)
        self._match = lru_cache(lambda keys: columns.match(keys, ""))
        self._decode = json.JSONDecoder(
            object_pairs_hook=_Pairs, parse_float=str, parse_int=str, parse_constant=str
        ).decode

    def keys_of(self, lines: pl.DataFrame) -> list[str]:
        """Return the columns that these lines use, in their order."""
        rows = [self._row(text) for text in lines["text"]]
        fullest = max((row for row in rows if isinstance(row, dict)), key=len, default={})
        return list(fullest | self.seen)

    def restate(self, lines: pl.DataFrame) -> list[str]:
        restated = []
        told: set[str] = set()
        for line, text in lines.select(LINE, "text").iter_rows():
            row = self._row(text)
            if isinstance(row, dict):
                restated.append(json.dumps(row))
            elif row not in told:
                # A wrong key or format is the same on every line, so once is enough.
                told.add(row)
                self._faults.add(line, row)
                if len(told) >= FAULTS_SHOWN:
                    break
        self._faults.raise_any()
        return restated

    def _row(self, text: str) -> dict[str, Any] | str:
        """Return a line's cells, or what is wrong with it."""
        try:
            pairs = self._decode(text)
            if not isinstance(pairs, _Pairs):
                raise ValueError
            names = self._match(tuple(key for key, _ in pairs)) if pairs else []
            row = dict(zip(names, (value for _, value in pairs), strict=True))
            for key, value in row.items():
                if isinstance(value, list):
                    return f"{quoted(key)} holds a list or an object. Give it a single value."
                str(value).encode()  # Half of a surrogate pair is not text.
        except InputError as error:
            return str(error).removeprefix(": ")
        except ValueError, RecursionError:
            return "this is not a JSON object. Write one whole object a line, with no outer list."
        self.seen.update(dict.fromkeys(row))
        return row
