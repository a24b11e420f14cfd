"""The blind sample that a person fills in, and what is read back from it."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from oloproof.errors import InputError, quoted
from oloproof.judges.draw import Draw, Token
from oloproof.judges.labels import Labels
from oloproof.models import Model
from oloproof.scores.instrument import Instrument, describe
from oloproof.tables.cells import number_cells, text_cells, verdict_cells
from oloproof.tables.table import LINE, Columns, Faults, Table

# Closed, so that a scores file, which names its judge, cannot come in as that judge's labels.
COLUMNS = Columns(
    known=("row", "case_id", "criterion", "passed", "score", "labelled_by", "note"), required=()
)
NAME_LIMIT = 200


class Row(NamedTuple):
    """A case to label. `label` is the person's value so far, never the judge's."""

    row: str
    case_id: str
    label: float | None


class Sheet(Model):
    """The first rows of a draw of `cases` cases."""

    run: str
    instrument: Instrument
    balanced: bool
    cases: int
    rows: tuple[Row, ...]

    def frame(self) -> pl.DataFrame:
        """Lay the rows out as the file to fill in."""
        cells = {"row": [r.row for r in self.rows], "case_id": [r.case_id for r in self.rows]}
        return pl.DataFrame(cells, dict.fromkeys(cells, pl.String)).with_columns(
            pl.lit(self.instrument.criterion).alias("criterion"),
            pl.lit(None, pl.String).alias(value_column(self.instrument)),
        )


class Answers(NamedTuple):
    """A filled sheet's `position`, `person` and `by` for each labelled case, and its blanks."""

    frame: pl.DataFrame
    sampled: bool
    blank: int


def value_column(instrument: Instrument) -> str:
    return "passed" if instrument.kind == "pass_fail" else "score"


def sheet_of(draw: Draw, size: int, labels: Labels) -> Sheet:
    if size < 1:
        raise InputError("A sample needs at least one case. The first look is at 60.")
    positions = range(len(draw) if draw.kind == "balanced" else min(size, len(draw)))
    labelled = labels.draws(draw.instrument.id, draw.kind).get(draw.run.id)
    people = {at: label.person for at, label in labelled.latest.items()} if labelled else {}
    rows = map(
        Row,
        draw.tokens_at(positions),
        draw.cases_at(positions),
        map(people.get, positions),
        strict=True,
    )
    return Sheet.model_construct(
        run=draw.run.id,
        instrument=draw.instrument,
        balanced=draw.kind == "balanced",
        cases=len(draw),
        rows=tuple(rows),
    )


def read_sample(table: Table, find: Callable[[Token], Draw | str]) -> tuple[Draw, Answers]:
    """Read a sheet that was exported, by its tokens alone. `find` gives a draw, or why not."""
    faults = Faults(table)
    cells = table.frame["row"].fill_null("").str.to_lowercase()
    tokens = [Token.parse(cell) for cell in cells]
    faults.add_rows(
        table.frame.filter(pl.Series([token is None for token in tokens])),
        "row is not a token that `labels export` wrote. Put the cell back as it was; or, for "
        "labels made elsewhere, remove the column and give --run and --criterion.",
    )
    faults.raise_any()
    parsed = [token for token in tokens if token]
    first_line = table.frame[LINE][0]
    draw = find(parsed[0])
    if isinstance(draw, str):
        raise InputError(f"{table.place(first_line)}: {draw}")
    positions = [min(token.position, len(draw) - 1) for token in parsed]
    is_foreign = pl.Series([token[:2] != parsed[0][:2] for token in parsed])
    faults.add_rows(
        table.frame.filter(is_foreign),
        f"this row is from another sample than the one{table.also(first_line)}. Keep each "
        "sample in a file of its own.",
    )
    faults.add_rows(
        table.frame.filter(~is_foreign & (cells != pl.Series(draw.tokens_at(positions)))),
        "row names no case of this sample. Copy the cell from a fresh export.",
    )
    faults.raise_any()
    faults.add_rows(
        table.frame.filter(_has_moved(table, pl.Series(draw.cases_at(positions)))),
        "case_id is that of another row, as after sorting one column alone, so the label may be "
        "for the wrong case. Export the sample again, and copy the labels over by case_id.",
    )
    return draw, _answers(faults, draw.instrument, pl.Series(positions), sampled=True)


def _has_moved(table: Table, exported: pl.Series) -> pl.Series:
    """Mark the IDs that left their own row for another. One that is merely retyped is harmless."""
    cells = text_cells(table.frame, "case_id")
    is_changed = cells != exported
    return is_changed & cells.is_in(exported.filter(is_changed).implode())


def read_elsewhere(table: Table, draw: Draw) -> Answers:
    """Read labels that name their cases by ID."""
    Columns(COLUMNS.known, ("case_id",)).require(table.frame.columns, table.name)
    faults, criterion = Faults(table), draw.instrument.criterion
    positions = draw.positions_of(text_cells(table.frame, "case_id"))
    faults.add_rows(
        table.frame.filter(positions.is_null()),
        lambda row: (
            f"{draw.run.label} has no case {quoted(row['case_id'] or '')} under "
            f"{quoted(criterion)}. Correct the ID, or remove the row."
        ),
    )
    faults.add_rows(
        table.frame.filter(text_cells(table.frame, "criterion") != criterion),
        f"this label is not for {quoted(criterion)}. Keep each criterion in a file of its own.",
    )
    answers = _answers(faults, draw.instrument, positions, sampled=False)
    if "criterion" in table.frame and _is_copy(answers, draw):
        raise InputError(
            f"{table.name}: these are the very scores of {draw.run.label}, and a judge cannot "
            "label itself. If people did give them, say who in a labelled_by column."
        )
    return answers


def _is_copy(answers: Answers, draw: Draw) -> bool:
    positions, people, names = answers.frame.select("position", "person", "by")
    is_whole = len(people) + answers.blank == len(draw)
    is_unsigned = names.is_null().all()
    return (
        is_whole
        and is_unsigned
        and bool((draw.values_at(positions.to_list()) == people.to_numpy()).all())
    )


def _answers(faults: Faults, instrument: Instrument, at: pl.Series, *, sampled: bool) -> Answers:
    table = faults.table
    rows = table.frame.select(
        LINE,
        position=at,
        person=_values(faults, instrument),
        by=text_cells(table.frame, "labelled_by"),
    )
    faults.add_rows(
        rows.filter(pl.col("by").str.len_chars() > NAME_LIMIT),
        f"labelled_by is over {NAME_LIMIT} characters. Put remarks in the note column.",
    )
    given = rows.drop_nulls(["position", "person"])
    firsts = given.unique("position", keep="first", maintain_order=True)
    faults.add_rows(
        given.join(firsts, "position").filter(pl.col("person") != pl.col("person_right")),
        lambda row: f"this case has another label{table.also(row[f'{LINE}_right'])}. Keep one.",
    )
    faults.raise_any()
    if firsts.is_empty():
        raise InputError(
            f"{table.name}: no row has a label. Fill in the {value_column(instrument)} column, "
            "and save the file."
        )
    return Answers(firsts.drop(LINE), sampled, rows["position"].n_unique() - firsts.height)


def _values(faults: Faults, instrument: Instrument) -> pl.Series:
    frame, column = faults.table.frame, value_column(instrument)
    other = "score" if column == "passed" else "passed"
    faults.add_rows(
        frame.filter(text_cells(frame, other).is_not_null()),
        f"{quoted(instrument.criterion)} has {describe('kind', instrument.kind)}, so its labels "
        f"go in the column {column}, not {other}.",
    )
    if column == "passed":
        return verdict_cells(faults, column).cast(pl.Float64)
    assert instrument.scale is not None
    (scores,) = number_cells(faults, [column])
    faults.add_rows(
        frame.filter(~scores.is_between(*instrument.scale)),
        f"score is off {describe('scale', instrument.scale)}. Score as the judge does.",
    )
    return scores + 0.0
