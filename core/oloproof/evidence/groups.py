"""Groups related cases by a pattern on their IDs."""

import polars as pl

from oloproof.errors import InputError, quoted


def is_group_pattern(pattern: str) -> bool:
    """Whether Polars, which matches in linear time, takes this pattern."""
    try:
        pl.Series([""]).str.extract(pattern, 1)
    except pl.exceptions.PolarsError:
        return False
    return "(" in pattern


def group_keys(case_ids: pl.Series, pattern: str) -> pl.Series:
    """Return each ID's first capture, refusing an ID that does not match."""
    keys = case_ids.str.extract(pattern, 1)
    if strays := keys.null_count():
        raise InputError(
            f"group_by {quoted(pattern)} captures nothing in {strays:,} of the case IDs, such as "
            f"{quoted(case_ids.filter(keys.is_null())[0])}. Every case needs a group, so widen "
            "the pattern or correct the IDs."
        )
    return keys
