"""Joins an experiment's spans into cases and scores."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from operator import attrgetter
from sys import intern
from typing import NamedTuple

from oloproof import Attempt, Criterion, Event, InputError, Note, Progress, Repeats, Score, quoted
from oloproof_braintrust.client import Span, span_pages

Named = tuple[str, float | None]


class Row(NamedTuple):
    """What is kept of a span until the last page. Only a root has a `record`."""

    trace: str
    version: int
    is_root: bool
    is_review: bool
    record: str | None
    scorer: str | None
    crashed: bool
    scores: tuple[Named, ...]


def read_experiment(project: str, experiment: str) -> Iterator[Event]:
    rows: dict[str, Row] = {}
    for page in span_pages(project, experiment):
        for span in page:
            # A later page can repeat a row in an older version.
            if (known := rows.get(span["id"])) is None or known.version < span["version"]:
                rows[span["id"]] = _row(span)
        yield Progress(len(rows), unit="spans")

    traces: dict[str, list[Row]] = defaultdict(list)
    for row in rows.values():
        traces[row.trace].append(row)
    criteria = _criteria(traces.values())
    yield from (Criterion(name, scale=(0, 1)) for name in criteria)

    trials: Counter[str] = Counter()
    for trace in traces.values():
        case = _case(trace, experiment)
        trials[case] += 1
        yield Attempt(case)
        unscored = set(criteria)
        for name, value in _scores(trace):
            unscored.discard(name)
            yield Score(case, name, value)
        yield from (Score(case, name, None) for name in unscored)
    yield from (Repeats(count, case) for case, count in trials.items() if count > 1)
    if reviewed := _reviewed(rows.values()):
        yield Note(f"Left out, as people's labels: {', '.join(map(quoted, sorted(reviewed)))}.")


def _row(span: Span) -> Row:
    is_root = bool(span.get("is_root")) or not span.get("parents")
    scorer = span.get("name") if span.get("type") == "score" and not is_root else None
    return Row(
        intern(span["trace"]),
        span["version"],
        is_root,
        span.get("type") == "review",
        span.get("record") if is_root else None,
        scorer and intern(scorer),
        span["crashed"],
        tuple((span.get("scores") or {}).items()),
    )


def _case(trace: list[Row], experiment: str) -> str:
    records = [row.record for row in trace if row.is_root]
    if len(records) != 1:
        raise InputError(
            f"In the experiment {quoted(experiment)}, the trace {quoted(trace[0].trace)} has "
            f"{len(records)} root spans, so its case is unknown. If it is still running, wait."
        )
    if not records[0]:
        raise InputError(
            f"The experiment {quoted(experiment)} has cases with no `origin`. Row IDs change with "
            "every experiment, so they cannot be paired. Run it on a Braintrust dataset, or give "
            "each case an `origin`; an `id` is not enough."
        )
    return records[0]


def _scores(trace: list[Row]) -> list[Named]:
    """List one trial's scores. Two values of one name are left for the core to refuse."""
    if _crashed(trace):
        return []
    newest = {row.scorer: row for row in sorted(trace, key=attrgetter("version")) if row.scorer}
    scored = [score for row in newest.values() if not row.crashed for score in row.scores]
    return list(dict.fromkeys(scored + _logged(trace)))


def _logged(trace: list[Row]) -> list[Named]:
    """List the scores that the eval's own code logged on the root or on a step."""
    # An error handler's stand-in for a crashed scorer lands there too, as does reviewers' mean.
    others = {row.scorer for row in trace if row.crashed} | _reviewed(trace)
    return [
        score for row in trace if not row.scorer for score in row.scores if score[0] not in others
    ]


def _criteria(traces: Iterable[list[Row]]) -> list[str]:
    """List the scores' names. A scorer that never worked named none, so its own name stands in."""
    named: set[str] = set()
    worked: set[str] = set()
    crashed: set[str] = set()
    for trace in traces:
        (crashed if _crashed(trace) else named).update(name for name, _ in _logged(trace))
        for row in trace:
            if row.scorer:
                (crashed if row.crashed else worked).add(row.scorer)
                named.update(name for name, _ in row.scores)
    return sorted(named | (crashed - worked))


def _crashed(trace: list[Row]) -> bool:
    return any(row.crashed for row in trace if row.is_root)


def _reviewed(rows: Iterable[Row]) -> set[str]:
    return {name for row in rows if row.is_review for name, _ in row.scores}
