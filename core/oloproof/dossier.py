"""A result together with all that is needed to make it again."""

from dataclasses import dataclass, field, replace

from oloproof.api import Report, Selection, check, compare, select
from oloproof.judges.labels import Labels
from oloproof.policy.model import Policy
from oloproof.scores.run import Run


@dataclass(frozen=True)
class Dossier:
    """A record, the runs that it names, in its order, and the labels that it rests on."""

    record: Report | Selection
    runs: tuple[Run, ...]
    labels: Labels = field(default_factory=Labels)

    def remade(self, policy: Policy | None = None) -> Dossier:
        """Ask the record's question again, of these runs and labels. No answer is carried over."""
        old, policy = self.record, policy or self.record.policy
        record: Report | Selection
        if isinstance(old, Selection):
            named = {c.name: run for c, run in zip(old.candidates, self.runs, strict=True)}
            record = select(named, old.objective, policy or old.policy, labels=self.labels)
            return Dossier(record, tuple(named[c.name] for c in record.candidates), self.labels)
        if len(self.runs) == 2:
            record = compare(self.runs[0], self.runs[1], policy, labels=self.labels)
        else:
            record = check(self.runs[0], policy, labels=self.labels)
        return replace(self, record=record.model_copy(update={"loosened": old.loosened}))
