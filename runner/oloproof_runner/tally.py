"""What a run has come to so far: its scores, its failures, and the sentences about them."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from oloproof import (
    Event,
    Execution,
    InputError,
    Look,
    Note,
    Score,
    digest_of,
    printable,
    quoted,
    written_whole,
)
from oloproof_runner.results import Result
from oloproof_runner.scoring import Grader, Unscored, Value

FAILURES_LOGGED = 200
REASONS_SHOWN = 5


class Tally:
    """Holds one value per case and criterion, and no output."""

    def __init__(self, name: str, ids: Sequence[str], graders: Sequence[Grader]) -> None:
        self.done = 0
        self.called = 0
        self.off_scale: dict[Grader, list[tuple[Value, str]]] = {}
        self._name = name
        self._ids = ids
        self._values: dict[Grader, list[Value | None]] = {g: [None] * len(ids) for g in graders}
        self._taken = bytearray(len(ids))
        self._reused = 0
        self._reused_failures = 0
        self._oldest = time.time()
        self._replaced = 0
        self._reasons: Counter[str] = Counter()
        self._log: list[str] = []

    def add_result(self, position: int, result: Result, reused: bool) -> None:
        self._taken[position] = True
        self._reused += reused
        self.called += not reused
        self._oldest = min(self._oldest, result.made_at)
        self._replaced += result.replaced
        if failure := result.outcome.failure:
            self._reused_failures += reused
            self._add_failure(position, f"The system {failure}", result.outcome.detail)

    def add_score(self, position: int, grader: Grader, value: Value | Unscored) -> None:
        if isinstance(value, Unscored):
            reason = f"{grader.criterion.name} was not scored. {value.reason}"
            self._add_failure(position, reason, value.detail)
        elif grader.is_off_scale(value):
            self.off_scale.setdefault(grader, []).append((value, self._ids[position]))
        else:
            self._values[grader][position] = value

    def refuse_off_scale(self, outputs_kept: bool) -> None:
        for grader, found in self.off_scale.items():
            (least, _), (most, case_id) = min(found), max(found)
            span = f"{least:.15g}" + (f" to {most:.15g}" if most != least else "")
            low, high = grader.criterion.scale or (0, 1)
            scale = "a verdict" if grader.criterion.pass_fail else f"within {low:.15g}..{high:.15g}"
            raise InputError(
                f"{grader.place}: {quoted(grader.criterion.name)} must be {scale}, but is {span} "
                f"for {_cases(len(found))}, such as {quoted(case_id)}. Clipping or dropping a "
                "value would bend the result, so give a `scale` that holds them all."
                + (" The outputs are kept, and will be scored again." if outputs_kept else "")
            )

    def events(self, look: Look | None = None) -> Iterator[Event]:
        """Give the run as it stands. Cases that have not been taken are no part of it."""
        measured = tuple(grader.criterion.name for grader in self._values if grader.measured)
        yield Execution(self._name, measured, self._replaced, look)
        for grader, values in self._values.items():
            yield grader.criterion
            for case_id, taken, value in zip(self._ids, self._taken, values, strict=True):
                if taken:
                    yield Score(case_id, grader.criterion.name, value)

    def outline(self) -> Iterator[Event]:
        """Give a run with these criteria and no score, which needs no call."""
        for grader in self._values:
            yield grader.criterion
            yield Score(self._ids[0], grader.criterion.name, None)

    def notes(self, store: Path) -> Iterator[Note]:
        """Say what was called, reused and lost, having put the failures' details in the store."""
        age = f", up to {_span(time.time() - self._oldest)} old" if self._reused else ""
        yield Note(f"Called the system for {_cases(self.called)}; reused {self._reused:,}{age}.")
        for reason, count in self._reasons.most_common(REASONS_SHOWN):
            yield Note(f"{printable(reason)} ({_cases(count)}, counted as missing).")
        if self._reused_failures:
            yield Note(
                f"The failure of {_cases(self._reused_failures)} is from an earlier run. "
                "If an outage caused it, use `oloproof run --retry-failed`."
            )
        log = store / f"failures-{digest_of(self._name)[:8]}.log"
        if self._log:
            with written_whole(log) as aside:
                aside.touch(mode=0o600)
                aside.write_text("\n".join(self._log), encoding="utf-8")
            shown = log.relative_to(Path.cwd()) if log.is_relative_to(Path.cwd()) else log
            yield Note(f"The details are in {printable(str(shown))}.")
        else:
            log.unlink(missing_ok=True)

    def _add_failure(self, position: int, reason: str, detail: str) -> None:
        self._reasons[reason] += 1
        if len(self._log) < FAILURES_LOGGED:
            lines = [f"Case {quoted(self._ids[position])}: {reason}.", *detail.splitlines(), ""]
            self._log.append("\n".join(map(printable, lines)))


def _cases(count: int) -> str:
    return f"{count:,} {'case' if count == 1 else 'cases'}"


def _span(seconds: float) -> str:
    for unit, length in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:.0f} {unit}"
    return f"{seconds:.0f} s"
