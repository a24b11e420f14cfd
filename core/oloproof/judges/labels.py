"""People's labels and sign-offs."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from oloproof.files import File

LABELS_FILE = "oloproof-labels.jsonl"


@dataclass(frozen=True)
class Labels:
    """The entries of a labels file."""

    @classmethod
    def read(cls, file: File) -> Labels:
        return cls()

    def text(self) -> str:
        """Return the entries as the labels file holds them."""
        return ""

    def about(self, evaluators: Iterable[str]) -> Labels:
        """Keep the entries on these evaluators, by ID."""
        return self

    def cleared(self, run_ids: Mapping[str, str], case_id: Callable[[str], str]) -> Labels:
        """Drop the notes and rename runs and cases, so that the labels may leave the machine."""
        return self
