"""People's labels and sign-offs: all that a decision needs to know about its judges."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from msgspec.structs import replace

from oloproof.files import MIB, File, name_of, read_text
from oloproof.judges.entries import (
    DrawKind,
    Drawn,
    Entry,
    Label,
    Retirement,
    SignOff,
    encode_entry,
)
from oloproof.judges.labelled import LabelledDraw
from oloproof.judges.parsing import parse_entries
from oloproof.scores.instrument import Instrument

LABELS_FILE = "oloproof-labels.jsonl"
SIZE_LIMIT = 512 * MIB


@dataclass(frozen=True, eq=False)
class Labels:
    """The entries of a labels file."""

    entries: tuple[Entry, ...] = field(default=(), repr=False)

    @classmethod
    def read(cls, file: File) -> Labels:
        return cls(tuple(parse_entries(read_text(file, SIZE_LIMIT), name_of(file))))

    def text(self) -> str:
        """Return the entries as a labels file, the same whatever order they came in."""
        return b"".join(sorted({encode_entry(entry) + b"\n" for entry in self.entries})).decode()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Labels) and set(self.entries) == set(other.entries)

    def plus(self, entries: Iterable[Entry]) -> Labels:
        return Labels((*self.entries, *entries))

    def about(self, evaluators: Iterable[str]) -> Labels:
        """Keep the entries that bear on these evaluators, by ID."""
        kept = {kin for evaluator in evaluators for kin in self.kin_of(evaluator)}
        return Labels(tuple(entry for entry in self.entries if entry.evaluator in kept))

    def cleared(self, run_ids: Mapping[str, str], case_id: Callable[[str], str]) -> Labels:
        """Rename runs and cases and drop who labelled, so that the labels may leave the machine."""

        def renamed(entry: Entry) -> Entry:
            if isinstance(entry, Retirement):
                return entry
            entry = replace(entry, run=run_ids.get(entry.run, entry.run))
            if isinstance(entry, Drawn):
                return replace(entry, cases=tuple(map(case_id, entry.cases)))
            if isinstance(entry, Label):
                return replace(entry, case_id=case_id(entry.case_id), by=None)
            return entry

        return Labels(tuple(map(renamed, self.entries)))

    @cached_property
    def instruments(self) -> dict[str, Instrument]:
        """Every evaluator that is labelled or retired, by ID."""
        naming = (entry for entry in self.entries if isinstance(entry, Drawn | Retirement))
        return {entry.evaluator: entry.instrument for entry in naming}

    @property
    def latest_time(self) -> datetime | None:
        return max((e.time for e in self.entries if not isinstance(e, Drawn)), default=None)

    def kin_of(self, evaluator: str) -> set[str]:
        """Return an evaluator, with any that gave its very verdicts under another name."""
        own = {drawn.fingerprint for drawn in self.of_kind(Drawn, evaluator)}
        return {evaluator}.union(*(self._by_fingerprint[fingerprint] for fingerprint in own))

    def of_kind[Kind: (Drawn, Label, SignOff, Retirement)](
        self, kind: type[Kind], evaluator: str
    ) -> list[Kind]:
        return [entry for entry in self._by_evaluator.get(evaluator, ()) if isinstance(entry, kind)]

    def draws(self, evaluator: str, kind: DrawKind = "random") -> dict[str, LabelledDraw]:
        """Return an evaluator's labelled draws, by run ID."""
        if (evaluator, kind) not in self._draws:
            by_run: dict[str, list[Entry]] = defaultdict(list)
            for entry in self._by_evaluator.get(evaluator, ()):
                if isinstance(entry, SignOff) or getattr(entry, "draw", None) == kind:
                    assert not isinstance(entry, Retirement)
                    by_run[entry.run].append(entry)
            self._draws[evaluator, kind] = {
                run: LabelledDraw(entries)
                for run, entries in by_run.items()
                if any(isinstance(entry, Label) for entry in entries)
            }
        return self._draws[evaluator, kind]

    @cached_property
    def _draws(self) -> dict[tuple[str, DrawKind], dict[str, LabelledDraw]]:
        return {}

    @cached_property
    def _by_evaluator(self) -> dict[str, list[Entry]]:
        grouped = defaultdict(list)
        for entry in self.entries:
            grouped[entry.evaluator].append(entry)
        return grouped

    @cached_property
    def _by_fingerprint(self) -> dict[str, set[str]]:
        grouped = defaultdict(set)
        for drawn in (entry for entry in self.entries if isinstance(entry, Drawn)):
            grouped[drawn.fingerprint].add(drawn.evaluator)
        return grouped
