"""The rows that listing a store gives."""

from datetime import datetime

from oloproof.events import Execution
from oloproof.models import Model
from oloproof.scores.instrument import Instrument


class RunEntry(Model):
    """A stored run, with one record of how it came about."""

    id: str
    time: datetime
    name: str | None
    tool: str | None
    execution: Execution | None
    cases: int
    instruments: tuple[Instrument, ...]


class ResultEntry(Model):
    """A stored report or selection. `verdict` is the gate's, or the selection's outcome."""

    id: str
    time: datetime
    names: tuple[str, ...]
    verdict: str | None
    headline: str
