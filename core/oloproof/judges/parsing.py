"""Reads the labels file's text, and refuses entries that do not fit together."""

from collections import defaultdict
from collections.abc import Iterator

import msgspec

from oloproof.errors import InputError
from oloproof.judges.entries import FORMAT, Drawn, Entry, Label, Retirement, decode_entry
from oloproof.scores.instrument import Instrument

# Keeping both sides is the one right way to settle a conflict here, so it needs no person.
_CONFLICT_MARKS = ("<<<<<<<", "|||||||", "=======", ">>>>>>>")
_REMEDY = "Restore the file from version control, or remove that line."

_DrawKey = tuple[str, str, str]


class _Versioned(msgspec.Struct):
    format: int


def parse_entries(text: str, name: str) -> list[Entry]:
    lines = {
        _entry(line, name, number): number
        for number, line in enumerate(text.split("\n"), start=1)
        if line.strip() and not line.startswith(_CONFLICT_MARKS)
    }
    if misfit := next(_misfits(list(lines)), None):
        raise InputError(f"{name}, line {lines[misfit[0]]}: {misfit[1]}. {_REMEDY}")
    return list(lines)


def _entry(line: str, name: str, number: int) -> Entry:
    try:
        entry: Entry = decode_entry(line)
    except ValueError, RecursionError:
        problem = f"this is not an entry of a labels file. {_REMEDY}"
        if (version := _format_of(line)) > FORMAT:
            problem = (
                f"this has format {version}, from a newer Oloproof; this one reads up to "
                f"{FORMAT}. It was left untouched. Upgrade Oloproof."
            )
        raise InputError(f"{name}, line {number}: {problem}") from None
    return entry


def _format_of(line: str) -> int:
    try:
        return msgspec.json.decode(line, type=_Versioned).format
    except ValueError, RecursionError:
        return FORMAT


def _misfits(entries: list[Entry]) -> Iterator[tuple[Entry, str]]:
    draws: dict[_DrawKey, Drawn] = {}
    cases: dict[_DrawKey, dict[int, str]] = defaultdict(dict)
    for entry in entries:
        if isinstance(entry, Drawn | Retirement) and entry.instrument.id != entry.evaluator:
            yield entry, "the evaluator's ID is not that of its judge, version and scale"
        if isinstance(entry, Drawn):
            key = entry.evaluator, entry.run, entry.draw
            if not _is_sound(entry) or draws.setdefault(key, entry).total != entry.total:
                yield entry, "this draw does not fit its run"
            cases[key].update(enumerate(entry.cases, entry.start))
    for label in (entry for entry in entries if isinstance(entry, Label)):
        key = label.evaluator, label.run, label.draw
        if key not in draws:
            yield label, "the file does not hold the draw that this label is from"
        elif not _is_drawn(label, draws[key].total, cases[key]):
            yield label, "this case is not at that position of its draw"
        elif not all(is_on_scale(v, draws[key].instrument) for v in (label.judge, label.person)):
            yield label, "a value is off its evaluator's scale"


def _is_sound(drawn: Drawn) -> bool:
    kind, (low, high) = drawn.instrument.kind, drawn.instrument.scale or (0, 0)
    is_scaled = (low, high) == (0, 1) if kind == "pass_fail" else kind == "score" and low < high
    is_drawable = drawn.draw == "random" or kind == "pass_fail"
    return is_scaled and is_drawable and drawn.start < drawn.start + len(drawn.cases) <= drawn.total


def _is_drawn(label: Label, total: int, cases: dict[int, str]) -> bool:
    limit = len(cases) if label.sampled else total
    return label.position < limit and cases.get(label.position, label.case_id) == label.case_id


def is_on_scale(value: float | None, instrument: Instrument) -> bool:
    """Whether a criterion can take this value. None, for unscored, always fits."""
    if value is None:
        return True
    assert instrument.scale is not None
    low, high = instrument.scale
    return value in (low, high) if instrument.kind == "pass_fail" else low <= value <= high
