"""A run: one system version's checked scores, and the ID that its content gives it."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oloproof.errors import printable
from oloproof.events import Execution
from oloproof.models import digest_of
from oloproof.scores.instrument import Instrument

ID_FORMAT = 1
_IDS_PER_HASH_BLOCK = 2**16


class Column(NamedTuple):
    """One criterion's rows: rising positions in the run's cases, and values, NaN if unscored."""

    cases: NDArray[np.uint32]
    values: NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Run:
    """Scores by criterion and case. `cases` holds every case ID once, in code point order.

    The fields from `name` on say how the run came about, and are no part of its identity.
    """

    id: str
    cases: pl.Series = field(repr=False)
    instruments: Mapping[str, Instrument] = field(repr=False)
    columns: Mapping[str, Column] = field(repr=False)
    name: str | None = None
    tool: str | None = None
    execution: Execution | None = None
    reused: bool = False
    notes: tuple[str, ...] = ()

    @property
    def label(self) -> str:
        """What to call the run in a message."""
        return printable(self.name or self.id)

    @property
    def table(self) -> pl.DataFrame:
        """A row per criterion and case: `criterion`, `case_id` and `value`, null if unscored."""
        columns = self.columns.values()
        slots = np.repeat(np.arange(len(columns)), [len(column.cases) for column in columns])
        return pl.DataFrame(
            {
                "criterion": pl.Series(list(self.columns)).gather(slots),
                "case_id": self.cases.gather(np.concatenate([c.cases for c in columns])),
                "value": pl.Series(np.concatenate([c.values for c in columns]), nan_to_null=True),
            }
        )

    @classmethod
    def of(cls, table: pl.DataFrame, instruments: Mapping[str, Instrument]) -> Run:
        """Make a run from checked rows, shaped as `table` is, in any order."""
        instruments = dict(sorted(instruments.items()))
        order = table["case_id"].arg_sort()
        ids = table["case_id"].gather(order)
        positions = ids.rle_id().to_numpy()
        cases = ids.filter(np.diff(positions, prepend=-1) != 0)
        slots = table["criterion"].cast(pl.Enum(list(instruments))).to_physical().gather(order)
        by_criterion = np.argsort(slots.to_numpy(), kind="stable")
        positions = positions[by_criterion]
        # Adding zero turns -0.0 into 0.0, so that equal values have equal bytes.
        values = table["value"].fill_null(np.nan).gather(order).to_numpy()[by_criterion] + 0.0
        positions.flags.writeable = values.flags.writeable = False
        ends = np.bincount(slots.to_numpy(), minlength=len(instruments)).cumsum()
        columns = {
            name: Column(positions[start:end], values[start:end])
            for name, start, end in zip(instruments, [0, *ends], ends, strict=False)
        }
        identity = _identify(cases, instruments, columns)
        return cls(identity, cases, frozendict(instruments), frozendict(columns))


def _identify(
    cases: pl.Series, instruments: Mapping[str, Instrument], columns: Mapping[str, Column]
) -> str:
    """Hash the canonical form that docs/formats.md lays down."""
    criteria = [asdict(instruments[c]) | {"rows": len(columns[c].cases)} for c in instruments]
    header = digest_of({"format": ID_FORMAT, "cases": len(cases), "criteria": criteria})
    digest = hashlib.sha256(header.encode())
    digest.update(cases.str.len_bytes().to_numpy().astype("<u4").data)
    for start in range(0, len(cases), _IDS_PER_HASH_BLOCK):
        digest.update(cases.slice(start, _IDS_PER_HASH_BLOCK).str.join("")[0].encode())
    for column in columns.values():
        digest.update(column.cases.astype("<u4").data)
        digest.update(column.values.astype("<f8").data)
    return f"run_{digest.hexdigest()[:32]}"
