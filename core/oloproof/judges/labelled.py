"""One draw as far as people have labelled it."""

from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oloproof.evidence.observed import Values
from oloproof.judges.entries import Drawn, Entry, Label, SignOff
from oloproof.judges.sizes import nine_tenths_of, size_after, sizes_for


class Pairs(NamedTuple):
    """The judge's and the person's values on some cases, rescaled to 0..1, NaN if unknown.

    A label that was changed once a result could be seen is no longer blind, so it keeps all
    the values that it has had: from `least` to `most`. For any other, the two are equal.
    """

    judge: Values
    least: Values
    most: Values

    @property
    def person(self) -> Values:
        """Of the values that a label keeps, the furthest from the judge's."""
        return np.where(self.most - self.judge > self.judge - self.least, self.most, self.least)

    @property
    def contested(self) -> int:
        return int(np.sum(self.least < self.most))

    @property
    def is_labelled(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.least)


class LabelledDraw:
    """Positions count from 0. `latest` holds the label that stands at each labelled one."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        parts = [entry for entry in entries if isinstance(entry, Drawn)]
        first = min(parts, key=attrgetter("start", "fingerprint"))
        self.run, self.instrument = first.run, first.instrument
        self.fingerprint, self.total = first.fingerprint, first.total
        self._case_ids = {at: case for p in parts for at, case in enumerate(p.cases, p.start)}
        self.sign_offs = sorted(
            (entry for entry in entries if isinstance(entry, SignOff)), key=attrgetter("time", "by")
        )
        labels = sorted(
            (entry for entry in entries if isinstance(entry, Label)),
            key=attrgetter("time", "person"),
        )
        self.changed_at = labels[-1].time
        self.latest: dict[int, Label] = {}
        self._first_times: dict[int, datetime] = {}
        self._replaced: list[tuple[Label, datetime]] = []
        for label in labels:
            if old := self.latest.get(label.position):
                self._replaced.append((old, label.time))
            self.latest[label.position] = label
            self._first_times.setdefault(label.position, label.time)
        self._positions = np.sort(np.fromiter(self.latest, np.int64))
        self._last_sampled = max((label.position for label in labels if label.sampled), default=-1)

    def labelled_within(self, size: int) -> int:
        return int(np.searchsorted(self._positions, size))

    @cached_property
    def reach(self) -> int:
        """How far people have gone down the draw. An unlabelled case before there was skipped.

        Labels made elsewhere are scattered, so they reach only as far as they outnumber the gaps.
        """
        lead = 2 * np.arange(1, len(self._positions) + 1) - (self._positions + 1)
        dense = self._positions[lead == lead.max()][-1] if lead.max() > 0 else -1
        return max(int(dense), self._last_sampled) + 1

    @cached_property
    def looks(self) -> dict[int, datetime]:
        """Return each size that is nine-tenths labelled, and when it became so."""
        times = [self._first_times[position] for position in self._positions.tolist()]
        return {
            size: sorted(times[:labelled])[nine_tenths_of(size) - 1]
            for size in sizes_for(self.total)
            if (labelled := self.labelled_within(size)) >= nine_tenths_of(size)
        }

    @cached_property
    def size(self) -> int | None:
        """The size that decides: the largest that is nine-tenths labelled.

        Skipping cases is no way back to a smaller size: then the one that was begun decides.
        """
        if not self.looks:
            return None
        has_skipped = self.labelled_within(self.reach) < nine_tenths_of(self.reach)
        return max(*self.looks, size_after(self.reach - 1, self.total) if has_skipped else 0)

    @property
    def looked_at(self) -> datetime:
        return self.looks[max(self.looks)]

    def first(self, size: int, group_by: str | None = None) -> Pairs:
        """Return the draw's first `size` cases or, under `group_by`, each group's first of them."""
        seen = [old for old, until in self._replaced if self._could_show(old, until)]
        return self._pairs(size, seen, group_by)

    def so_far(self) -> Pairs:
        """Return the cases that people have reached. A rate shows from the first label on."""
        return self._pairs(self.reach, [old for old, _ in self._replaced])

    def _could_show(self, label: Label, until: datetime) -> bool:
        """Whether a check could rest on a label while it stood. Any gate shows a look's result."""
        is_in_a_look = any(label.position < size and at < until for size, at in self.looks.items())
        return is_in_a_look or any(label.time < s.time < until for s in self.sign_offs)

    def _pairs(self, size: int, seen: list[Label], group_by: str | None = None) -> Pairs:
        assert self.instrument.scale is not None
        low, high = self.instrument.scale
        positions = self._positions[: self.labelled_within(size)].tolist()
        judge, least = np.full((2, size), np.nan)
        judge[positions] = np.array([self.latest[at].judge for at in positions], float)
        least[positions] = [self.latest[at].person for at in positions]
        most = least.copy()
        for old in (label for label in seen if label.position < size):
            least[old.position] = min(least[old.position], old.person)
            most[old.position] = max(most[old.position], old.person)
        kept = self._group_firsts(size, group_by) if group_by else slice(None)
        # Halving first keeps the widest scale from overflowing.
        span = high / 2 - low / 2
        return Pairs(*((values[kept] / 2 - low / 2) / span for values in (judge, least, most)))

    def _group_firsts(self, size: int, pattern: str) -> NDArray[np.bool_]:
        known = self._case_ids | {at: label.case_id for at, label in self.latest.items()}
        groups = pl.Series(map(known.get, range(size)), dtype=pl.String).str.extract(pattern, 1)
        # The labelled run may be of other cases, of which the pattern says nothing.
        return (groups.is_null() | groups.is_first_distinct()).to_numpy()
