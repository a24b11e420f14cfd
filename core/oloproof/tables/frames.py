"""Reads rows or a data frame from Python as a table of text cells."""

from collections.abc import Iterable, Mapping
from typing import Any

import polars as pl

from oloproof.errors import InputError
from oloproof.tables.read import tidied
from oloproof.tables.table import LINE, Columns, Table


def table_of(data: Any, name: str, columns: Columns) -> Table:
    """Read a Polars or pandas frame, or an iterable of mappings."""
    if isinstance(data, pl.DataFrame):
        series = data.get_columns()
    elif hasattr(data, "columns") and hasattr(data, "isna"):
        data = data.reset_index() if any(data.index.names) else data
        series = [_from_pandas(str(key), column) for key, column in data.items()]
    else:
        series = _from_rows(data, name)
    names = columns.match((column.name for column in series), name) if series else []
    frame = pl.DataFrame([_as_text(s).alias(n) for s, n in zip(series, names, strict=True)])
    return tidied(Table(frame.with_row_index(LINE, offset=1), name, unit="row"), columns)


def _from_pandas(name: str, column: Any) -> pl.Series:
    values = column.to_numpy()
    if values.dtype.kind in "biuf":
        return pl.Series(name, values)
    return _series(name, column.astype(object).where(column.notna(), None).tolist())


def _from_rows(data: Any, name: str) -> list[pl.Series]:
    rows = list(data) if isinstance(data, Iterable) else [data]
    if not all(issubclass(kind, Mapping) for kind in set(map(type, rows))):
        raise InputError(f"{name}: expected a path, a data frame, or rows that are dictionaries.")
    keys = dict.fromkeys(key for row in rows for key in row)
    return [_series(str(key), [row.get(key) for row in rows]) for key in keys]


def _series(name: str, values: list[Any]) -> pl.Series:
    kinds = set(map(type, values)) - {type(None)}
    if kinds in ({float}, {bool}):
        return pl.Series(name, values)
    texts = values if kinds == {str} else [None if v is None or v != v else str(v) for v in values]
    try:
        return pl.Series(name, texts, pl.String)
    except UnicodeError:
        raise InputError(f"The column {name} holds text that is not valid Unicode.") from None


def _as_text(series: pl.Series) -> pl.Series:
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary, pl.Duration):
        raise InputError(f"The column {series.name} must hold text, numbers or booleans.")
    return (series.fill_nan(None) if series.dtype.is_float() else series).cast(pl.String)
