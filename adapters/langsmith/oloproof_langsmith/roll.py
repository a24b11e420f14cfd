"""Calls the roll: finds the examples that an experiment was to run and has no run for."""

from collections import Counter
from collections.abc import Iterator

from oloproof import Attempt, Event, InputError, Note, Repeats, quoted
from oloproof_langsmith.client import Client, Metadata, NotFoundError, Project, Run


class Roll:
    """Counts an experiment's runs against what was owed.

    Under `error_handling="ignore"` a crashed run has no example ID. One that `upload_runs`
    skipped, or that was never started, leaves nothing at all.
    """

    def __init__(self, name: str, project: Project) -> None:
        self._name = name
        self._project = project
        self._metadata: Metadata = (project.get("extra") or {}).get("metadata") or {}
        self._repetitions = self._metadata.get("num_repetitions") or 1
        self._runs: Counter[str] = Counter()
        self._nameless_crashes = 0
        self._strays = 0

    def count(self, run: Run) -> str | None:
        """Count a run, and return its example's ID if it has one."""
        example = run.get("reference_example_id")
        if example:
            self._runs[example] += 1
        elif succeeded(run):
            self._strays += 1
        else:
            self._nameless_crashes += 1
        return example

    def close(self, client: Client, subset: bool) -> Iterator[Event]:
        """Name the lost cases as missing, or refuse if that cannot be done."""
        if not self._runs:
            raise InputError(
                f"The project {quoted(self._name)} has no run that is linked to a dataset's "
                "example, so it has no cases. Name an experiment that evaluate() made."
            )
        if self._repetitions > 1:
            yield Repeats(self._repetitions)
        # Given a lazy part of a dataset, LangSmith expects a run for the whole of it.
        progress = None if subset else self._project.get("experiment_progress")
        expected = progress["expected_run_count"] if progress else 0
        absent = None if subset else self._absent(client, expected)
        nameless = self._nameless_crashes + (self._strays if absent is None else 0)
        lost = max(nameless, expected - self._runs.total())
        short = sum(max(self._repetitions - count, 0) for count in self._runs.values())
        if lost > short + len(absent or ()) * self._repetitions:
            raise InputError(
                f"In {quoted(self._name)}, {lost:,} of the runs are absent or have no example, "
                "and they cannot all be named as missing. "
                + ("Leave out --subset, or run" if subset else "Run")
                + ' the experiment again with error_handling="log".'
            )
        yield from map(Attempt, absent or ())
        if absent:
            yield Note(
                f"{len(absent):,} of the dataset's examples got no run in {quoted(self._name)}, "
                "and count as missing. If they were left out on purpose, give --subset."
            )
        elif absent is None and not subset:
            yield Note("The experiment's dataset is gone, so examples that got no run go unseen.")
        if self._strays:
            yield Note(f"Left out, as linked to no example: {self._strays:,} of the runs.")

    def _absent(self, client: Client, expected: int) -> set[str] | None:
        """Return the examples with no run, or None if there is no dataset to ask."""
        if 0 < expected <= len(self._runs) * self._repetitions and not self._nameless_crashes:
            return set()
        if not (dataset := self._project.get("reference_dataset_id")):
            return None
        began = self._project["start_time"].isoformat()
        version = self._metadata.get("dataset_version") or began
        splits = self._metadata.get("dataset_splits")
        try:
            # One request shows whether the dataset is any longer than the experiment.
            longer = any(client.examples(dataset, version, splits, skip=len(self._runs)))
            if not (longer or self._nameless_crashes):
                return set()
            absent = set(client.examples(dataset, version, splits)) - self._runs.keys()
            # The version is the last edit of an example that ran, so it predates later deletions.
            if absent and version != began:
                absent &= set(client.examples(dataset, began, splits))
        except NotFoundError:
            return None
        return absent


def succeeded(run: Run) -> bool:
    return run.get("status") == "SUCCESS"
