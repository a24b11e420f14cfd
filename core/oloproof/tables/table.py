"""A table as it was read, and the faults found in it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from oloproof.errors import FAULTS_SHOWN, InputError, fault_list, quoted
from oloproof.models import folded

LINE = "#line"


@dataclass(frozen=True)
class Columns:
    """The columns that one kind of file may have. With `closed`, any other is refused."""

    known: tuple[str, ...]
    required: tuple[str, ...]
    closed: bool = True

    def match(self, headings: Iterable[str], place: str) -> list[str]:
        """Return each heading's column name, refusing unknown and repeated ones."""
        names = [folded(h) if folded(h) in self.known else h.strip() for h in headings]
        if not set(names) & set(self.known):
            raise self.no_header(place)
        if self.closed and (unknown := [name for name in names if name not in self.known]):
            listed = ", ".join(quoted(name, 40) for name in unknown[:FAULTS_SHOWN])
            raise InputError(
                f"{place}: unknown {'column' if len(unknown) == 1 else 'columns'} {listed}. "
                f"Only these are allowed, so that no content can come in: {', '.join(self.known)}. "
                "Rename or remove the others."
            )
        if len(set(names)) < len(names):
            repeated = next(name for index, name in enumerate(names) if name in names[:index])
            raise InputError(f"{place}: the column {quoted(repeated)} is there twice. Remove one.")
        return names

    def require(self, names: Sequence[str], place: str) -> None:
        """Refuse a table that lacks a required column."""
        if lacking := [name for name in self.required if name not in names]:
            raise InputError(f"{place}: there is no {' or '.join(lacking)} column. Add it.")

    def no_header(self, place: str) -> InputError:
        return InputError(
            f"{place}: no known column was found. Start with a header such as "
            f"{','.join(self.known)}, or write JSON Lines with those keys."
        )


@dataclass(frozen=True)
class Table:
    """The rows that are not blank, with the place of each in the column `LINE`.

    `unit` is what those places count, or None where they would mean nothing to the user.
    """

    frame: pl.DataFrame
    name: str
    unit: str | None = "line"
    separator: str | None = None
    has_quoted_header: bool = False

    def place(self, line: int | None) -> str:
        return f"{self.name}, {self.unit} {line}" if self.unit and line else self.name

    def also(self, line: int | None) -> str:
        """Point to the other row of a clash, as the end of a clause."""
        return f" on {self.unit} {line}" if self.unit and line else ""


class Faults:
    """Gathers a table's faults, to report the first ten and a count of the rest."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self._found: list[tuple[int, str]] = []
        self._total = 0

    def add(self, line: int | None, message: str) -> None:
        self._found.append((line or 0, f"{self.table.place(line)}: {message}"))
        self._total += 1

    def add_rows(self, rows: pl.DataFrame, message: str | Callable[[dict[str, Any]], str]) -> None:
        """Note one fault for each of `rows`."""
        if rows.is_empty():
            return
        first = rows.bottom_k(FAULTS_SHOWN, by=LINE)
        for row in first.iter_rows(named=True):
            self.add(row[LINE], message if isinstance(message, str) else message(row))
        self._total += rows.height - first.height

    def raise_any(self) -> None:
        if self._found:
            self._found.sort(key=lambda fault: fault[0])
            raise InputError(fault_list([text for _, text in self._found], self._total))
