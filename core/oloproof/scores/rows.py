"""Brings a scores file, or a source's events, to one set of typed rows."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral, Real

import numpy as np
import polars as pl

from oloproof.errors import InputError, PluginError
from oloproof.events import (
    Attempt,
    Criterion,
    Event,
    Execution,
    Note,
    PositionalIds,
    Progress,
    Repeats,
    Score,
)
from oloproof.tables.cells import number_cells, text_cells, verdict_cells
from oloproof.tables.table import LINE, Columns, Faults, Table

TEXT = ("case_id", "criterion", "judge", "judge_version")
NUMBERS = ("score", "score_min", "score_max")
COLUMNS = Columns(
    known=(*TEXT[:2], NUMBERS[0], "passed", *NUMBERS[1:], *TEXT[2:]),
    required=("case_id", "criterion"),
)
_BATCH = 20_000
_EVENT_SCHEMA = pl.Schema(
    {
        "case_id": pl.String(),
        "criterion": pl.String(),
        "score": pl.Float64(),
        "passed": pl.Boolean(),
    }
)


@dataclass
class Facts:
    """All that a source said besides its scores."""

    criteria: dict[str, Criterion] = field(default_factory=dict)
    changing: set[str] = field(default_factory=set)
    attempts: pl.Series = field(default_factory=lambda: pl.Series("case_id", [], pl.String))
    repeats: list[Repeats] = field(default_factory=list)
    positional: PositionalIds | None = None
    execution: Execution | None = None
    notes: list[str] = field(default_factory=list)


def rows_of_table(faults: Faults) -> pl.DataFrame:
    """Type the cells of the faults' table. Every column of the scores file is then present."""
    frame = faults.table.frame
    cells = [text_cells(frame, column) for column in TEXT]
    cells += [*number_cells(faults, NUMBERS), verdict_cells(faults, "passed")]
    return pl.DataFrame([frame[LINE], *cells])


def rows_of_events(
    events: Iterable[Event], name: str, on_progress: Callable[[Progress], None] | None
) -> tuple[Table, Facts]:
    """Gather events in batches, so that memory holds columns and not Python objects."""
    facts = Facts()
    frames = [pl.DataFrame(schema=_EVENT_SCHEMA)]
    stream = iter(events)
    while True:
        scores: list[tuple[str, str, float | None, bool | None]] = []
        attempts: list[str] = []
        event = None
        for event in islice(stream, _BATCH):
            if isinstance(event, Score):
                scores.append((id_text(event.case_id), event.criterion, *_cells(event.value)))
            elif isinstance(event, Attempt):
                attempts.append(id_text(event.case_id))
            elif not isinstance(event, Progress):
                _note(facts, event)
            elif on_progress:
                on_progress(event)
        if event is None:
            break
        try:
            frames.append(pl.DataFrame(scores, _EVENT_SCHEMA, orient="row"))
            facts.attempts.append(pl.Series(attempts, dtype=pl.String))
        except (UnicodeError, pl.exceptions.PolarsError):
            raise InputError(f"{name}: a case ID or criterion is not valid text.") from None
    facts.attempts = clean(facts.attempts)
    rows = pl.concat(frames).with_row_index(LINE, offset=1)
    rows = rows.with_columns(
        clean(rows["case_id"]),
        clean(rows["criterion"]),
        pl.col("score").fill_nan(None),
        *(pl.lit(None, pl.Float64).alias(column) for column in NUMBERS[1:]),
        *(pl.lit(None, pl.String).alias(column) for column in TEXT[2:]),
    )
    return Table(rows, name, unit=None), facts


def clean(names: pl.Series) -> pl.Series:
    """Trim and normalise IDs or criteria, as a file's cells are."""
    return text_cells(names.str.strip_chars().replace("", None).to_frame(), names.name)


def id_text(case_id: object) -> str:
    if isinstance(case_id, str):
        return case_id
    if isinstance(case_id, Integral) and not isinstance(case_id, bool):
        return str(case_id)
    raise InputError("A case ID is neither text nor a whole number. Give every case such an ID.")


def _cells(value: object) -> tuple[float | None, bool | None]:
    if value is None or type(value) is float:
        return value, None
    if isinstance(value, bool | np.bool_):
        return None, bool(value)
    if isinstance(value, Real):
        try:
            return float(value), None
        except OverflowError:
            return np.inf, None
    raise PluginError(f"A source gave a {type(value).__name__} where a score should be.")


def _note(facts: Facts, event: object) -> None:
    match event:
        case Criterion():
            if facts.criteria.setdefault(event.name, event) != event:
                facts.changing.add(event.name)
        case Repeats():
            facts.repeats.append(event)
        case PositionalIds():
            facts.positional = event
        case Execution():
            facts.execution = event
        case Note():
            facts.notes.append(event.text)
        case _:
            raise PluginError(f"A source gave a {type(event).__name__}, which is not an event.")
