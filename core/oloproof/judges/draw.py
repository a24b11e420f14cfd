"""The random order in which a run's cases are put to people, and the tokens that name them."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, get_args

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oloproof.errors import InputError, quoted, suggest
from oloproof.evidence.observed import Values
from oloproof.judges.entries import DrawKind
from oloproof.models import digest_of
from oloproof.scores.instrument import Instrument
from oloproof.scores.run import Run

EACH_VERDICT = 30
_RUN_DIGITS = 8
_TOKEN = re.compile(r"row_([0-9a-f]{8})([0-9a-f]{8})_([0-9a-f]{1,8})[0-9a-f]{6}")


class Token(NamedTuple):
    """What a `row` cell says: how its run's ID starts, which of that run's draws, and where."""

    run: str
    sample: str
    position: int

    @classmethod
    def parse(cls, text: str) -> Token | None:
        match = _TOKEN.fullmatch(text.lower())
        return cls(f"run_{match[1]}", match[2], int(match[3], 16)) if match else None

    def draw_in(
        self, run_id: str, instruments: Iterable[Instrument]
    ) -> tuple[str, DrawKind] | None:
        """Return the criterion and kind of this token's draw, if it is one of this run's."""
        if run_id.startswith(self.run):
            for instrument in instruments:
                for kind in get_args(DrawKind):
                    if _sample_key(run_id, instrument, kind) == self.sample:
                        return instrument.criterion, kind
        return None


class Draw:
    """The cases that have a row under one criterion, in an order that nobody can choose.

    The seed is a digest of those cases and their values alone. So the draw stays the same when
    the judge is merely renamed, and is new when its verdicts change, as after tuning it on labels.
    """

    def __init__(self, run: Run, criterion: str, kind: DrawKind = "random") -> None:
        if criterion not in run.instruments:
            raise InputError(
                f"{run.label} has no criterion {quoted(criterion)}. "
                f"{suggest(criterion, run.instruments)}"
            )
        self.run, self.instrument, self.kind = run, run.instruments[criterion], kind
        column = run.columns[criterion]
        if np.isnan(column.values).all():
            raise InputError(
                f"No case of {run.label} has a score for {quoted(criterion)}, so there is no "
                "judge to check. Score the run first."
            )
        if kind == "balanced" and self.instrument.kind != "pass_fail":
            raise InputError(
                f"A balanced draw takes {EACH_VERDICT} of each verdict, and {quoted(criterion)} "
                "is a score. Leave --balanced out."
            )
        is_whole = len(column.cases) == len(run.cases)
        self._cases = run.cases if is_whole else run.cases.gather(column.cases)
        self._values = column.values
        digest = hashlib.sha256(self._cases.str.join("\n")[0].encode())
        digest.update(self._values.astype("<f8").data)
        self._seed = digest.digest()
        self._key = _sample_key(run.id, self.instrument, kind)
        self._rows = self._balanced() if kind == "balanced" else self._shuffled(len(self._cases))
        # Not the seed itself, from which a position would give away a hashed case ID.
        self.fingerprint = digest_of([criterion, self._seed.hex()])[:16]

    def __len__(self) -> int:
        return len(self._rows)

    def cases_at(self, positions: Sequence[int]) -> list[str]:
        return self._cases.gather(self._rows[positions]).to_list()

    def values_at(self, positions: Sequence[int]) -> Values:
        return self._values[self._rows[positions]]

    def tokens_at(self, positions: Sequence[int]) -> list[str]:
        """Name cases in a way that no spreadsheet takes for a number, a date or a formula."""
        start = f"row_{self.run.id.removeprefix('run_')[:_RUN_DIGITS]}{self._key}_"
        bare = (f"{start}{position:02x}" for position in positions)
        # The check digits catch a cell that was mistyped, or filled down from the one above.
        return [token + hashlib.sha256(token.encode()).hexdigest()[:6] for token in bare]

    def positions_of(self, case_ids: pl.Series) -> pl.Series:
        """Return where each case stands in the draw, or null if it is not in it."""
        drawn = self._in_order.with_row_index("position")
        wanted = case_ids.alias("case_id").to_frame()
        return wanted.join(drawn, "case_id", "left", maintain_order="left")["position"]

    @cached_property
    def _in_order(self) -> pl.DataFrame:
        return self._cases.gather(self._rows).alias("case_id").to_frame()

    def _shuffled(self, count: int, purpose: bytes = b"") -> NDArray[np.intp]:
        # numpy's generators may change between releases, and a draw must not.
        keys = np.frombuffer(hashlib.shake_128(self._seed + purpose).digest(4 * count), "<u4")
        numbered = keys.astype(np.uint64) << np.uint64(32) | np.arange(count, dtype=np.uint64)
        return np.asarray(np.sort(numbered) & np.uint64(2**32 - 1), np.intp)

    def _balanced(self) -> NDArray[np.intp]:
        order = self._shuffled(len(self._cases), b"balanced")
        verdicts = self._values[order]
        chosen = np.concatenate([order[verdicts == verdict][:EACH_VERDICT] for verdict in (0, 1)])
        return chosen[self._shuffled(len(chosen), b"blind")]


def _sample_key(run_id: str, instrument: Instrument, kind: str) -> str:
    return digest_of([run_id, instrument.id, kind])[:8]
