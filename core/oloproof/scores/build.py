"""Checks what a source gave, applies the common options, and makes the run."""

from collections.abc import Iterable
from dataclasses import replace
from unicodedata import normalize

import polars as pl

from oloproof.errors import InputError, quoted, suggest
from oloproof.events import Event
from oloproof.scores.criteria import settle_instruments
from oloproof.scores.instrument import Instrument
from oloproof.scores.options import CommonOptions
from oloproof.scores.repeats import fold_repeats, note_duplicates
from oloproof.scores.rows import COLUMNS, rows_of_table
from oloproof.scores.run import Run
from oloproof.scores.stream import Facts, OnProgress, rows_of_events
from oloproof.tables.frames import table_of
from oloproof.tables.table import LINE, Faults, Table

ID_LIMIT = 1024


def build_run(
    given: Iterable[Event] | pl.DataFrame | Table,
    name: str,
    options: CommonOptions,
    on_progress: OnProgress = None,
) -> Run:
    """Make a run, or refuse with the first ten faults. `name` is what messages call the input."""
    if isinstance(given, pl.DataFrame):
        given = table_of(given, name, COLUMNS)
    if isinstance(given, Table):
        faults, facts = Faults(given), Facts()
        rows = rows_of_table(faults)
    else:
        table, facts = rows_of_events(given, name, on_progress)
        faults, rows = Faults(table), table.frame
    if facts.positional and not options.fixed_order:
        raise InputError(
            f"{name}: the case IDs are positions, which pair the wrong cases once the order "
            f"changes. {facts.positional.remedy} If every run has the same cases in the same "
            "order, add --fixed-order."
        )
    rows = _keep_criteria(_named_rows(rows, facts, faults), facts, options, name)
    faults.add_rows(
        rows.filter(pl.col("score").is_not_null() & pl.col("passed").is_not_null()),
        "the row has both score and passed. Give each a row and a criterion of its own.",
    )
    for criterion in sorted(facts.changing):
        if not options.criterion or criterion in options.criterion:
            faults.add(
                None,
                f"the scale, judge or settings of {quoted(criterion)} change within the run. "
                "Give each variant a name of its own, or keep other criteria with --criterion.",
            )
    instruments = settle_instruments(rows, facts.criteria, options, faults)
    rows = rows.select(LINE, "criterion", "case_id", value=pl.coalesce("score", "passed"))
    if len(facts.attempts) or facts.repeats or options.repeats:
        rows, instruments = fold_repeats(rows, instruments, facts, bool(options.repeats), faults)
    if rows.is_empty():
        faults.raise_any()
        raise InputError(f"{name}: there are no scores. Check that the eval scored its cases.")
    run = Run.of(rows, _as_a_file_would_say(rows, instruments))
    if any((column.cases[1:] == column.cases[:-1]).any() for column in run.columns.values()):
        note_duplicates(rows, faults)
    faults.raise_any()
    facts.notes += [
        f"Lower is better for {quoted(criterion)}, as its judge_version records."
        for criterion, instrument in run.instruments.items()
        if instrument.lower_is_better
    ]
    return replace(run, execution=facts.execution, notes=tuple(dict.fromkeys(facts.notes)))


def _as_a_file_would_say(
    rows: pl.DataFrame, instruments: dict[str, Instrument]
) -> dict[str, Instrument]:
    """A file cannot say that an empty column is of verdicts, and its ID must be this run's."""
    said = {}
    for name, scored in rows.group_by("criterion").agg(pl.col("value").count()).iter_rows():
        is_unknown = instruments[name].kind == "pass_fail" and not scored
        said[name] = (
            replace(instruments[name], kind=None, scale=None) if is_unknown else instruments[name]
        )
    return said


def _named_rows(rows: pl.DataFrame, facts: Facts, faults: Faults) -> pl.DataFrame:
    """Note and drop the rows whose ID or criterion is empty or too long."""
    for column in ("case_id", "criterion"):
        is_bad = _is_bad_name(rows[column])
        if is_bad.any():
            faults.add_rows(rows.filter(is_bad), _bad_name(column))
            rows = rows.filter(~is_bad)
    if _is_bad_name(facts.attempts).any():
        faults.add(None, _bad_name("case_id"))
        faults.raise_any()
    return rows


def _is_bad_name(names: pl.Series) -> pl.Series:
    return (names.str.len_chars() > ID_LIMIT).fill_null(True)


def _bad_name(column: str) -> str:
    return f"{column} is empty, or over {ID_LIMIT:,} characters. Give it a short name."


def _keep_criteria(
    rows: pl.DataFrame, facts: Facts, options: CommonOptions, name: str
) -> pl.DataFrame:
    """Apply `--criterion`, and refuse an option that names a criterion the run lacks."""
    declared = (replace(c, name=normalize("NFC", c.name.strip())) for c in facts.criteria.values())
    facts.criteria = {criterion.name: criterion for criterion in declared if criterion.name}
    if named := (*options.criterion, *options.pass_fail, *options.criteria):
        present = sorted({*rows["criterion"].unique(), *facts.criteria})
        for criterion in named:
            if criterion not in present:
                raise InputError(
                    f"{name}: there is no criterion {quoted(criterion)}. "
                    f"{suggest(criterion, present)}"
                )
    if not options.criterion:
        return rows
    facts.criteria = {c: facts.criteria[c] for c in options.criterion if c in facts.criteria}
    kept = rows.filter(pl.col("criterion").is_in(options.criterion))
    # A case that has rows only under other criteria is still a case, and so is missing.
    known = pl.concat([kept["case_id"], facts.attempts]).implode()
    facts.attempts.append(rows["case_id"].filter(~rows["case_id"].is_in(known)).unique())
    return kept
