"""The scores file's columns, and its cells as typed rows."""

import polars as pl

from oloproof.tables.cells import number_cells, text_cells, verdict_cells
from oloproof.tables.table import LINE, Columns, Faults

COLUMNS = Columns(
    known=(
        "case_id",
        "criterion",
        "score",
        "passed",
        "score_min",
        "score_max",
        "judge",
        "judge_version",
    ),
    required=("case_id", "criterion"),
)


def rows_of_table(faults: Faults) -> pl.DataFrame:
    """Type the cells of the faults' table. Every column of the scores file is then present."""
    frame = faults.table.frame
    # A program that quotes even its header leaves no quote mark astray.
    if (separator := faults.table.separator) and not faults.table.has_quoted_header:
        swallowed = rf"[{separator}].*\n"
        faults.add_rows(
            frame.filter(pl.any_horizontal(pl.col(COLUMNS.required).str.contains(swallowed))),
            "a quote mark opens here and takes whole rows into one cell. Remove it, or close it. "
            "If the cell is meant to span lines, put quotes around the header's names too.",
        )
    texts = [text_cells(frame, name) for name in ("case_id", "criterion", "judge", "judge_version")]
    numbers = number_cells(faults, ("score", "score_min", "score_max"))
    return pl.DataFrame([frame[LINE], *texts, *numbers, verdict_cells(faults, "passed")])
