"""Makes one row of a case's repeats, and a missing row wherever a score was owed."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import polars as pl

from oloproof.errors import quoted
from oloproof.scores.instrument import Instrument
from oloproof.scores.stream import Facts, names_of
from oloproof.tables.table import LINE, Faults

_KEY = ("criterion", "case_id")


def note_duplicates(rows: pl.DataFrame, faults: Faults) -> None:
    """Note each second row for one case and criterion."""
    firsts = rows.with_columns(first=pl.col(LINE).min().over(_KEY))
    faults.add_rows(firsts.filter(pl.col(LINE) > pl.col("first")), lambda r: _duplicate(r, faults))


def _duplicate(row: dict[str, Any], faults: Faults) -> str:
    return (
        f"case {quoted(row['case_id'])} already has a {quoted(row['criterion'])} row"
        f"{faults.table.also(row['first'])}. Counting it twice would overstate the evidence. "
        "Keep one, or add --repeats mean if they are repeats."
    )


def fold_repeats(
    rows: pl.DataFrame,
    instruments: Mapping[str, Instrument],
    facts: Facts,
    average_all: bool,
    faults: Faults,
) -> tuple[pl.DataFrame, dict[str, Instrument]]:
    """Average the repeats that are allowed. A case that lacks one of its scores is missing."""
    criteria = pl.DataFrame({"criterion": list(instruments)}, {"criterion": pl.String})
    attempts = facts.attempts.value_counts(name="attempts")
    owed = attempts.join(criteria, how="cross")
    if not average_all and not facts.repeats and attempts.height == len(facts.attempts):
        unscored = owed.join(rows, on=_KEY, how="anti").select(_KEY)
        return pl.concat([rows, unscored], how="diagonal"), dict(instruments)
    value = pl.col("value")
    folded = rows.group_by(_KEY).agg(
        # Sorted, so that rounding cannot make the run's ID depend on row order.
        value.sort().mean().clip(value.min(), value.max()),
        pl.col(LINE).max(),
        first=pl.col(LINE).min(),
        rows=pl.len(),
        scored=value.count(),
    )
    folded = folded.join(owed, on=_KEY, how="full", coalesce=True)
    tries = pl.max_horizontal("rows", "attempts")
    planned = _planned(facts, faults.table.name)
    if not average_all:
        faults.add_rows(
            folded.filter(tries > planned).with_columns(pl.col(LINE).fill_null(0)),
            lambda row: _duplicate(row, faults),
        )
    needed = pl.max_horizontal(tries, planned)
    table = folded.select(*_KEY, value=pl.when(pl.col("scored") == needed).then(value))
    if not average_all and all(repeats.count == 1 for repeats in facts.repeats):
        return table, dict(instruments)
    facts.notes.append(
        f"Each case's repeats were averaged (up to {folded.select(needed.max()).item()} a case). "
        "A repeated pass/fail is a score from 0 to 1, and a repeat with no score leaves its case "
        "missing."
    )
    return table, {
        name: replace(instrument, kind="score") if instrument.kind else instrument
        for name, instrument in instruments.items()
    }


def _planned(facts: Facts, place: str) -> pl.Expr:
    """How many tries the tool meant each case to have; null for any number."""
    overall = next((r.count for r in facts.repeats if r.case_id is None), 1)
    by_case = {r.case_id: r.count for r in facts.repeats if r.case_id is not None}
    counts = dict(zip(names_of(list(by_case), place), by_case.values(), strict=True))
    default = pl.lit(overall, pl.Int64)
    if not counts:
        return default
    return pl.col("case_id").replace_strict(counts, default=default, return_dtype=pl.Int64)
