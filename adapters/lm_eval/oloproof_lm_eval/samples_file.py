"""Reads a samples file: one row for each document and filter."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct, defstruct
from msgspec.structs import astuple

from oloproof import InputError, JsonReader, open_input, printable

_KIND = "a samples file of lm-evaluation-harness"
_NOT_METRICS = {
    *("doc_id", "doc", "target", "arguments", "resps", "filtered_resps", "filter", "metrics"),
    *("doc_hash", "prompt_hash", "target_hash"),
}


class Row(Struct, gc=False):
    doc_id: int
    doc_hash: str | None = None
    filter: str = "none"
    metrics: tuple[str, ...] | None = None


def read_rows(path: Path) -> Iterator[tuple[int, Row, Iterator[tuple[str, Any]]]]:
    """Give each row's line, the row, and its metrics with their values."""

    @lru_cache
    def reader_of(metrics: tuple[str, ...]) -> JsonReader[Any]:
        # Each metric is a key of the row, so it takes a row to learn the shape of the next.
        keys = {f"value_{index}": metric for index, metric in enumerate(metrics)}
        try:
            shape = defstruct("Row", [(key, Any, None) for key in keys], bases=(Row,), rename=keys)
        except ValueError:
            raise InputError(
                f"{printable(str(path))} has a metric whose name holds a quote, a backslash or a "
                "control character. Rename it."
            ) from None
        return JsonReader(shape, path, _KIND)

    unlisted = JsonReader(dict[str, Any], path, _KIND)
    listed: tuple[str, ...] | None = None
    metrics: tuple[str, ...] = ()
    reader, first_value = reader_of(metrics), len(Row.__struct_fields__)
    with open_input(path) as stream:
        for line, text in reader.lines(stream):
            row = reader.decode(text, line)
            if row.metrics is None or row.metrics != listed:
                listed = row.metrics
                # Older files list no metrics. There, every other key is one.
                keys = unlisted.decode(text, line) if listed is None else dict.fromkeys(listed)
                metrics = tuple(key for key in keys if key not in _NOT_METRICS)
                reader = reader_of(metrics)
                row = reader.decode(text, line)
            yield line, row, zip(metrics, astuple(row)[first_value:], strict=True)
