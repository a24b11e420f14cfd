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
    is_plain = all(numbers[name].null_count() == frame[name].null_count() for name in present)
    if not is_plain:
        numbers = frame.select(_local_number(faults, column) for column in present)
    if present and not (is_plain and faults.table.separator in (",", None)):
        _note_unclear_marks(faults, present)
    return [
        numbers[column].fill_nan(None) if column in frame else _nulls(frame, column, pl.Float64())
        for column in columns
    ]


def _local_number(faults: Faults, column: str) -> pl.Expr:
    cell = pl.col(column)
    number = cell.str.replace_many({",": ".", "−": "-"}).cast(pl.Float64, strict=False)
    faults.add_rows(
        faults.table.frame.filter(number.is_null() & ~cell.str.to_lowercase().is_in(NOT_SCORED)),
        f"{column} is not a number. Write one such as 0.85, with no unit, % or thousands mark, "
        "or leave it empty.",
    )
    return number


def _note_unclear_marks(faults: Faults, columns: list[str]) -> None:
    """Refuse `1,234` or `1.234`, unless the rest of the file shows what its mark is for."""
    frame, separator = faults.table.frame, faults.table.separator
    if (
        "score_max" in frame
        and not frame["score_max"].str.contains(r"[1-9]\d*[.,]?\d{3}|[eE]").any()
    ):
        return  # Nothing in the thousands could be on the scale.
    for mark, other, is_usual in (
        (",", ".", separator == ";"),
        (".", ",", separator in (",", None)),
    ):
        unclear = rf"^[-+−]?[1-9]\d{{0,2}}[{mark}]\d{{3}}$"
        cells = pl.concat(frame[column] for column in columns)
        is_proved = (cells.str.contains(mark, literal=True) & ~cells.str.contains(unclear)).any()
        if (is_usual or is_proved) and not cells.str.contains(other, literal=True).any():
            continue
        for column in columns:
            faults.add_rows(
                frame.filter(pl.col(column).str.contains(unclear)),
                f"{column} has a mark that could be for decimals or for thousands. Write "
                "1234 with no mark, or 1.2340 with a fourth decimal.",
            )


def _nulls(frame: pl.DataFrame, name: str, dtype: pl.DataType) -> pl.Series:
    return pl.repeat(None, frame.height, dtype=dtype, eager=True).alias(name)
