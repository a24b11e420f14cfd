"""Picks the scores that stand, for tools where code, hosted judges and people all rate outputs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from oloproof.errors import InputError, quoted
from oloproof.events import Criterion, Note


class Rating(NamedTuple):
    """One score that a tool holds for one output. `config` is the ID of its scale, if it has one.

    A `value` that is text is a category or a comment, and is never kept.
    """

    output: str
    name: str
    value: float | bool | str | None
    scored_by: str
    made: datetime
    changed: datetime
    config: str | None = None


class Ratings:
    """Sifts an experiment's ratings, batch by batch, so that each name is one instrument.

    `usual` and `people` are the tool's words for its own eval runner and for its reviewers.
    `only` is the user's `--scored-by`.
    """

    def __init__(self, *, usual: str, people: str, only: str | None) -> None:
        self._usual = usual
        self._people = people
        self._only = only
        self._scored_by: dict[str, str] = {}
        self._skipped: dict[str, set[str]] = defaultdict(set)
        self.configs: dict[str, set[str | None]] = defaultdict(set)
        """For each name that has numbers, the configs that they were made under."""

    def standing(self, ratings: Iterable[Rating]) -> Iterator[tuple[str, str, float | bool | None]]:
        """Give output, name and value of the newest ratings. Pass all of an output's at once."""
        rivals: dict[tuple[str, str], list[Rating]] = defaultdict(list)
        for rating in ratings:
            if rating.scored_by == self._people:
                self._skipped["people's labels"].add(rating.name)
            elif self._only not in (None, rating.scored_by):
                self._skipped[f"scored by {quoted(rating.scored_by)}"].add(rating.name)
            elif isinstance(rating.value, str):
                self._skipped["categories or text"].add(rating.name)
            else:
                self._claim(rating)
                rivals[rating.output, rating.name].append(rating)
        for (output, name), found in rivals.items():
            newest = found[0] if len(found) == 1 else _newest(found)
            assert not isinstance(newest.value, str)
            if newest.value is not None and not isinstance(newest.value, bool):
                self.configs[name].add(newest.config)
            yield output, name, newest.value

    @property
    def names(self) -> list[str]:
        """The names kept so far."""
        return sorted(self._scored_by)

    def criterion(
        self, name: str, scales: Iterable[tuple[float | None, float | None]], lower: bool = False
    ) -> Criterion:
        """Describe a kept name, given the ranges of its configs and whether lower is better."""
        closed = {(low, high) for low, high in scales if low is not None and high is not None}
        if len(closed) > 1:
            ranges = " and ".join(f"{low:g}..{high:g}" for low, high in sorted(closed))
            raise InputError(
                f"{quoted(name)} was scored on {ranges}, so its mean would mean nothing. "
                "Score every case again under one config."
            )
        by = self._scored_by[name]
        return Criterion(
            name,
            scale=closed.pop() if closed else None,
            judge_version=None if by == self._usual else f"scored_by={by}",
            lower_is_better=lower,
        )

    def notes(self) -> Iterator[Note]:
        """Say what was left out."""
        for reason, names in sorted(self._skipped.items()):
            yield Note(f"Left out, as {reason}: {', '.join(map(quoted, sorted(names)))}.")

    def _claim(self, rating: Rating) -> None:
        first = self._scored_by.setdefault(rating.name, rating.scored_by)
        if first != rating.scored_by:
            both = " and ".join(map(quoted, sorted((first, rating.scored_by))))
            raise InputError(
                f"{quoted(rating.name)} was scored by both {both}, which are two instruments. "
                "Choose one with --scored-by."
            )


def _newest(ratings: list[Rating]) -> Rating:
    newest = max(ratings, key=_times)
    if any(_times(rating) == _times(newest) and rating.value != newest.value for rating in ratings):
        raise InputError(
            f"The output {quoted(newest.output)} got two different scores for "
            f"{quoted(newest.name)} at the same moment. Give each evaluator a name of its own."
        )
    return newest


def _times(rating: Rating) -> list[datetime]:
    return [time.replace(tzinfo=time.tzinfo or UTC) for time in (rating.made, rating.changed)]
