"""Lines runs up case by case, by ID alone."""

from collections.abc import Sequence
from functools import cached_property, reduce

import numpy as np
import polars as pl
from numpy.typing import NDArray

from oloproof.evidence.groups import group_keys
from oloproof.evidence.observed import Observed, Values, sample_of
from oloproof.hookspecs import Sample
from oloproof.scores.instrument import Instrument, Scale, shared_instrument
from oloproof.scores.run import Run

Positions = NDArray[np.uint32]


class Cohort:
    """Runs over the cases that any of them has. A run is referred to by its index."""

    def __init__(self, runs: Sequence[Run], group_by: str | None = None) -> None:
        self.runs = tuple(runs)
        self.cases = reduce(_merged, (run.cases for run in runs))
        self._positions = [self._positions_of(run) for run in runs]
        self._listed: dict[str, Positions] = {}
        self._instruments: dict[str, Instrument] = {}
        self._groups: Positions | None = None
        if group_by is not None:
            self._groups = group_keys(self.cases, group_by).rank("dense").to_numpy() - 1

    @cached_property
    def criteria(self) -> list[str]:
        return sorted({criterion for run in self.runs for criterion in run.instruments})

    def instrument(self, criterion: str) -> Instrument:
        """Return the instrument that all the runs used, or refuse."""
        if criterion not in self._instruments:
            names = [run.label for run in self.runs]
            if len(set(names)) < len(names):
                names = [f"{name} (run {index})" for index, name in enumerate(names, start=1)]
            having = {n: r for n, r in zip(names, self.runs, strict=True) if criterion in r.columns}
            self._instruments[criterion] = shared_instrument(
                {name: run.instruments[criterion] for name, run in having.items()},
                {n for n, run in having.items() if np.isnan(run.columns[criterion].values).all()},
            )
        return self._instruments[criterion]

    def listed(self, criterion: str) -> Positions:
        """Return the positions in `cases` for which some run has a row under this criterion."""
        if criterion not in self._listed:
            rows = (self._rows(run, criterion)[0] for run in range(len(self.runs)))
            self._listed[criterion] = reduce(_union, rows)
        return self._listed[criterion]

    def values(self, run: int, criterion: str) -> Values:
        """Return a run's values on the listed cases, NaN where it has none."""
        listed = self.listed(criterion)
        positions, values = self._rows(run, criterion)
        if len(positions) == len(listed):
            return values
        aligned = np.full(len(listed), np.nan)
        aligned[np.searchsorted(listed, positions)] = values
        return aligned

    def observe(
        self, criterion: str, candidate: int, baseline: int | None = None, *, listed_only: bool
    ) -> Observed:
        """Observe the candidate's mean or, given a baseline, the mean of the differences."""
        low, high = self.instrument(criterion).scale or (0.0, 1.0)
        known = self.values(candidate, criterion)
        lowest, highest = _filled(known, low), _filled(known, high)
        scale = (low, high)
        if baseline is not None:
            before = self.values(baseline, criterion)
            known = known - before
            lowest, highest = lowest - _filled(before, high), highest - _filled(before, low)
            scale = (low - high, high - low)
        is_complete = ~np.isnan(known)
        n = int(is_complete.sum())
        unlisted = len(self.cases) - len(known)
        absent = 0 if listed_only else unlisted
        counts = (n, len(known) - n + absent, unlisted - absent)
        if self._groups is not None:
            groups = _Groups(self._groups[self.listed(criterion)], self._sizes, listed_only)
            return Observed(
                groups.filled(lowest, scale, scale[0]),
                groups.filled(highest, scale, scale[1]),
                groups.complete(known, is_complete, scale),
                *counts,
                groups=groups.count,
            )
        complete = sample_of(known[is_complete], scale)
        if n == len(known) and not absent:
            return Observed(complete, complete, complete, *counts)
        return Observed(
            sample_of(lowest, scale, absent, scale[0]),
            sample_of(highest, scale, absent, scale[1]),
            complete,
            *counts,
        )

    @cached_property
    def _sizes(self) -> NDArray[np.intp]:
        assert self._groups is not None
        return np.bincount(self._groups)

    def _positions_of(self, run: Run) -> Positions | None:
        if len(run.cases) == len(self.cases):
            return None
        return self.cases.search_sorted(run.cases).to_numpy()

    def _rows(self, run: int, criterion: str) -> tuple[Positions, Values]:
        column, positions = self.runs[run].columns.get(criterion), self._positions[run]
        if column is None:
            return np.empty(0, np.uint32), np.empty(0)
        return column.cases if positions is None else positions[column.cases], column.values


class _Groups:
    """Averages the listed cases of each group into one value."""

    def __init__(self, of_case: Positions, all_sizes: NDArray[np.intp], listed_only: bool) -> None:
        seen, self._of_case, self._rows = np.unique(
            of_case, return_inverse=True, return_counts=True
        )
        self._sizes = self._rows if listed_only else all_sizes[seen]
        self.count = len(seen if listed_only else all_sizes)

    def filled(self, values: Values, scale: Scale, fill: float) -> Sample:
        sums = np.bincount(self._of_case, values) + (self._sizes - self._rows) * fill
        return sample_of((sums / self._sizes).clip(*scale), scale, self.count - len(sums), fill)

    def complete(self, values: Values, is_complete: NDArray[np.bool_], scale: Scale) -> Sample:
        groups = self._of_case[is_complete]
        sums, sizes = np.bincount(groups, values[is_complete]), np.bincount(groups)
        return sample_of((sums[sizes > 0] / sizes[sizes > 0]).clip(*scale), scale)


def _filled(values: Values, fill: float) -> Values:
    is_missing = np.isnan(values)
    return np.where(is_missing, fill, values) if is_missing.any() else values


def _merged(ours: pl.Series, theirs: pl.Series) -> pl.Series:
    if ours.equals(theirs):
        return ours
    merged = ours.to_frame().merge_sorted(theirs.to_frame(), key=ours.name).to_series()
    return merged.filter(merged.ne_missing(merged.shift()))


def _union(ours: Positions, theirs: Positions) -> Positions:
    if np.array_equal(ours, theirs):
        return ours
    merged = np.sort(np.concatenate([ours, theirs]), kind="stable")
    return merged.compress(np.diff(merged, prepend=-1) != 0)
