"""The hooks that plugins implement, and the types they exchange.

A hook is called only when a command needs what it offers. All plugins' answers are merged, and
a name offered twice raises PluginConflictError, so install order never changes a result.
Keep the entry-point module light: import inside the hook, and import an SDK only on use.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import pluggy

if TYPE_CHECKING:
    import numpy as np
    import polars as pl
    import typer
    from numpy.typing import NDArray
    from pydantic import BaseModel

    from oloproof.egress.door import Cleared
    from oloproof.events import Criterion, Event
    from oloproof.tables.table import Table

hookspec = pluggy.HookspecMarker("oloproof")
hookimpl = pluggy.HookimplMarker("oloproof")


@dataclass(frozen=True)
class ScoreSource:
    """A place that per-case scores can be read from.

    `options` is a pydantic model, which yields the CLI flags, pipeline keys and Python
    arguments. `read` takes an instance of it, and gives events or a frame in the scores file's
    columns. `arguments` names the options that `scores export` takes by position. `subject`
    names the one that tells a baseline from a candidate; by default, the first.
    """

    name: str
    options: type[BaseModel]
    read: Callable[[Any], Iterable[Event] | pl.DataFrame | Table]
    arguments: tuple[str, ...] = ()
    subject: str | None = None


class Sample(NamedTuple):
    """Distinct `values` in rising order, how often each was seen, and the ends of their scale."""

    values: NDArray[np.float64]
    counts: NDArray[np.int64]
    low: float
    high: float


@dataclass(frozen=True)
class StatisticalTest:
    """A way to bound a mean.

    `lower_bound(sample, alpha)` may exceed the true mean with probability `alpha` at most, and
    is None if the method cannot say. The core mirrors the sample to get the upper bound.
    `guaranteed` says that this holds at every size and for every distribution on the scale.
    """

    name: str
    version: str
    guaranteed: bool
    lower_bound: Callable[[Sample, float], float | None]


class Trial(NamedTuple):
    """A dataset's case, what the system returned for it, and how long that took."""

    case: Mapping[str, Any]
    output: Any
    seconds: float


class Setting(NamedTuple):
    """Where an evaluator is to work: its criterion, the project's folder and its time limit."""

    criterion: str
    folder: Path
    timeout_s: float


@dataclass(frozen=True)
class Scorer:
    """An evaluator made ready. `score` may be async; None or an exception leaves a case missing."""

    criterion: Criterion
    score: Callable[[Trial], float | bool | Awaitable[float | bool | None] | None]


@dataclass(frozen=True)
class Evaluator:
    """A way to score outputs. It is `measured` if no judge is involved, so none needs checking."""

    name: str
    options: type[BaseModel]
    measured: bool
    prepare: Callable[[Any, Setting], Scorer]


@dataclass(frozen=True)
class Sink:
    """A place that results can be sent to.

    `destination` gives the URL or path that the options point at, for the egress policy to allow.
    `send` takes what the core has cleared, and the options; it may return a sentence for the user.
    """

    name: str
    options: type[BaseModel]
    destination: Callable[[Any], str | Path]
    send: Callable[[Cleared, Any], str | None]


@dataclass(frozen=True)
class Command:
    """A top-level command. `load` builds its typer app, and is called only when it is used."""

    name: str
    help: str
    load: Callable[[], typer.Typer]


@hookspec
def oloproof_score_sources() -> Iterable[ScoreSource]:
    """Return the score sources this plugin offers. Called when scores are to be read."""
    raise NotImplementedError


@hookspec
def oloproof_statistical_tests() -> Iterable[StatisticalTest]:
    """Return the interval methods this plugin offers. Called before the first interval."""
    raise NotImplementedError


@hookspec
def oloproof_evaluators() -> Iterable[Evaluator]:
    """Return the evaluators this plugin offers. Called when a project file is read."""
    raise NotImplementedError


@hookspec
def oloproof_sinks() -> Iterable[Sink]:
    """Return the sinks this plugin offers. Called when a result is to be sent or written."""
    raise NotImplementedError


@hookspec
def oloproof_commands() -> Iterable[Command]:
    """Return the commands this plugin offers. Called once, as the command line starts."""
    raise NotImplementedError
