"""Reads text cells as IDs, numbers and verdicts. No fault here quotes a cell."""

from collections.abc import Sequence

import polars as pl

from oloproof.tables.table import Faults

NOT_SCORED = ("null", "nan", "n/a", "#n/a", "na", "none")
VERDICTS = dict.fromkeys(("true", "pass", "yes", "1", "1.0"), True) | dict.fromkeys(
    ("false", "fail", "no", "0", "0.0"), False
)


def text_cells(frame: pl.DataFrame, column: str) -> pl.Series:
    """Return a column in NFC, or nulls if the table lacks it."""
    if column not in frame:
        return _nulls(frame, column, pl.String())
    cells = frame[column]
    is_ascii = cells.str.len_bytes().sum() == cells.str.len_chars().sum()
    return cells if is_ascii else cells.str.normalize("NFC")


def verdict_cells(faults: Faults, column: str) -> pl.Series:
    """Read a column of the faults' table as pass or fail."""
    frame = faults.table.frame
    if column not in frame:
        return _nulls(frame, column, pl.Boolean())
    spellings = frame[column].drop_nulls().unique()
    words = spellings.str.to_lowercase()
    if unreadable := spellings.filter(~words.is_in([*VERDICTS, *NOT_SCORED])).to_list():
        faults.add_rows(
            frame.filter(pl.col(column).is_in(unreadable)),
            f"{column} is not a verdict. Write true or false, pass or fail, yes or no, 1 or 0, "
            "or leave it empty.",
        )
    meanings = words.replace_strict(VERDICTS, default=None, return_dtype=pl.Boolean)
    return frame[column].replace_strict(spellings, meanings, default=None, return_dtype=pl.Boolean)


def number_cells(faults: Faults, columns: Sequence[str]) -> list[pl.Series]:
    """Read columns of the faults' table as numbers, with decimal points or decimal commas."""
    frame = faults.table.frame
    present = [column for column in columns if column in frame]
    numbers = frame.select(pl.col(present).cast(pl.Float64, strict=False))
    if any(numbers[column].null_count() > frame[column].null_count() for column in present):
        numbers = _local_numbers(faults, present)
    return [
        numbers[column].fill_nan(None) if column in frame else _nulls(frame, column, pl.Float64())
        for column in columns
    ]


def _local_numbers(faults: Faults, columns: list[str]) -> pl.DataFrame:
    frame = faults.table.frame

    def anywhere(pattern: str) -> bool:
        return bool(
            frame.select(pl.any_horizontal(pl.col(columns).str.contains(pattern).any())).item()
        )

    has_commas, has_points = anywhere(r"\d,\d"), anywhere(r"\d\.\d")
    commas_are_decimal = faults.table.separator == ";" or anywhere(r"^-?0,|,(\d\d?|\d{4,})$")
    is_settled = not has_commas or (commas_are_decimal and not has_points)
    numbers = []
    for column in columns:
        cell = pl.col(column)
        number = cell.str.replace_many({",": ".", "−": "-"}).cast(pl.Float64, strict=False)
        faults.add_rows(
            frame.filter(number.is_null() & ~cell.str.to_lowercase().is_in(NOT_SCORED)),
            f"{column} is not a number. Write one such as 0.85, with no unit, % or thousands "
            "mark, or leave it empty.",
        )
        if not is_settled:
            faults.add_rows(
                frame.filter(cell.str.contains(r"^[-+−]?[1-9]\d{0,2}[.,]\d{3}$")),
                f"{column} has a mark that could be for decimals or for thousands. "
                "Write the file's numbers with a decimal point and no thousands mark.",
            )
        numbers.append(number)
    return frame.select(numbers)


def _nulls(frame: pl.DataFrame, name: str, dtype: pl.DataType) -> pl.Series:
    return pl.repeat(None, frame.height, dtype=dtype, eager=True).alias(name)
