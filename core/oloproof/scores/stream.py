"""Gathers a source's events into the rows that a scores file would give, and facts about them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from numbers import Integral, Real
from types import NoneType

import numpy as np
import polars as pl

from oloproof.errors import InputError, PluginError, quoted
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
from oloproof.tables.cells import text_cells
from oloproof.tables.table import LINE, Table

OnProgress = Callable[[Progress], None] | None

REPEATS_LIMIT = 10**6
_BATCH = 20_000


@dataclass
class Facts:
    """All that a source said besides its scores. `changing` criteria were declared two ways."""

    criteria: dict[str, Criterion] = field(default_factory=dict)
    changing: set[str] = field(default_factory=set)
    attempts: pl.Series = field(default_factory=lambda: pl.Series("case_id", [], pl.String))
    repeats: list[Repeats] = field(default_factory=list)
    positional: PositionalIds | None = None
    execution: Execution | None = None
    notes: list[str] = field(default_factory=list)


def rows_of_events(
    events: Iterable[Event], name: str, on_progress: OnProgress
) -> tuple[Table, Facts]:
    """Gather events in batches, so that memory holds columns and not Python objects."""
    facts, frames = Facts(), [_frame_of([], name)]
    stream = _showing_progress(events, on_progress)
    while batch := list(islice(stream, _BATCH)):
        frames.append(_frame_of([event for event in batch if isinstance(event, Score)], name))
        attempts = [event.case_id for event in batch if isinstance(event, Attempt)]
        facts.attempts.append(names_of(attempts, name))
        for event in batch:
            if not isinstance(event, (Score, Attempt)):
                _note(facts, event, name)
    rows = pl.concat(frames).with_row_index(LINE, offset=1)
    rows = rows.with_columns(
        score_min=pl.lit(None, pl.Float64),
        score_max=pl.lit(None, pl.Float64),
        judge=pl.lit(None, pl.String),
        judge_version=pl.lit(None, pl.String),
    )
    return Table(rows, name, unit=None), facts


def names_of(names: Sequence[object], place: str) -> pl.Series:
    """Trim and normalise IDs or criteria, as a file's cells are. A whole number becomes text."""
    kinds = set(map(type, names))
    if any(kind is bool or not issubclass(kind, (str, Integral)) for kind in kinds):
        raise InputError(f"{place}: an ID or name is neither text nor a whole number. Correct it.")
    try:
        texts = pl.Series("name", names if kinds == {str} else list(map(str, names)), pl.String)
    except UnicodeError:
        raise InputError(f"{place}: an ID or name is not valid Unicode. Correct it.") from None
    return text_cells(texts.str.strip_chars().replace("", None).to_frame(), "name")


def _showing_progress(events: Iterable[Event], on_progress: OnProgress) -> Iterator[Event]:
    for event in events:
        if not isinstance(event, Progress):
            yield event
        elif on_progress:
            on_progress(event)


def _frame_of(scores: list[Score], name: str) -> pl.DataFrame:
    values = [score.value for score in scores]
    if not set(map(type, values)) <= {float, bool, NoneType}:
        values = [_plain(score, name) for score in scores]
    numbers = pl.Series([v if type(v) is float else None for v in values], dtype=pl.Float64)
    return pl.DataFrame(
        {
            "case_id": names_of([score.case_id for score in scores], name),
            "criterion": names_of([score.criterion for score in scores], name),
            "score": numbers.fill_nan(None),
            "passed": pl.Series([v if type(v) is bool else None for v in values], dtype=pl.Boolean),
        }
    )


def _plain(score: Score, name: str) -> float | bool | None:
    value: object = score.value
    if value is None:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not isinstance(value, Real):
        raise PluginError(
            f"{name}: the source gave a {type(value).__name__} as the "
            f"{quoted(str(score.criterion))} score of case {quoted(str(score.case_id))}. "
            "It must give a number, a boolean or None."
        )
    try:
        return float(value)
    except OverflowError:
        return np.inf


def _note(facts: Facts, event: object, name: str) -> None:
    match event:
        case Criterion() if facts.criteria.get(event.name) == event:
            pass
        case Criterion():
            names_of([event.name, event.judge or "", event.judge_version or ""], name)
            if facts.criteria.setdefault(event.name, event) != event:
                facts.changing.add(event.name)
        case Repeats():
            if event.count is not None and not 1 <= event.count <= REPEATS_LIMIT:
                raise InputError(
                    f"{name}: the count of repeats is not from 1 to {REPEATS_LIMIT:,}."
                )
            facts.repeats.append(event)
        case PositionalIds():
            facts.positional = event
        case Execution():
            facts.execution = event
        case Note():
            facts.notes.append(event.text)
        case _:
            raise PluginError(f"A source gave a {type(event).__name__}, which is not an event.")
