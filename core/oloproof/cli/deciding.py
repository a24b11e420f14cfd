"""The steps that every deciding command shares: get runs, decide, store, print, send, exit."""

import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import typer

from oloproof.api import Selection, check, compare
from oloproof.cli.console import progress_display, say, tell, wants_colour
from oloproof.documents import Lines
from oloproof.dossier import Dossier
from oloproof.egress.door import Delivery
from oloproof.errors import InputError, printable
from oloproof.files import name_of
from oloproof.plugins import installed_plugins
from oloproof.policy.model import read_policy
from oloproof.render.markdown import markdown_of
from oloproof.render.steps import Invocation
from oloproof.render.terminal import Terminal
from oloproof.scores.read import Fetch
from oloproof.scores.run import Run
from oloproof.store.index import StoreError
from oloproof.store.store import Store


class Job:
    """One deciding command. Making it checks the policy and the outputs before any slow work."""

    def __init__(
        self,
        *,
        policy: Path | None = None,
        base_policy: Path | None = None,
        store: Path | None = None,
        as_json: bool = False,
        summary: str | None = None,
        html: Path | None = None,
        changed: bool = False,
    ) -> None:
        if as_json and summary:
            raise InputError("--json and --summary both take standard output. Choose one.")
        self.store = Store.at(store)
        self.policy = read_policy(policy) if policy else None
        self.deliveries = [Delivery("html", {"path": html}, store=self.store)] if html else []
        self._base_policy = read_policy(base_policy) if base_policy else None
        self._as_json, self._summary, self._changed = as_json, summary, changed
        self._invocation = Invocation(policy, store)
        self._inputs = [path for path in (policy, base_policy) if path]
        self._loaded_by_name: list[Run] = []
        self._notes: list[str] = []

    @property
    def terminal(self) -> Terminal:
        stream = sys.stderr if self._as_json or self._summary else sys.stdout
        width = shutil.get_terminal_size().columns if stream.isatty() else None
        return Terminal(stream.isatty(), wants_colour(stream), self._invocation, width)

    def say(self, text: str) -> None:
        """Print for people, on standard error if a record or a summary has standard output."""
        (tell if self._as_json or self._summary else say)(text)

    def note(self, text: str) -> None:
        """Say how a run came about, now and again in the summary."""
        self._notes.append(text)
        self.say(text)

    def load(self, reference: str) -> Run:
        """Read a stored run by its ID, a prefix, its name or `latest`."""
        run = self.store.load(reference)
        if not run.id.removeprefix("run_").startswith(reference.removeprefix("run_")):
            self._loaded_by_name.append(run)
        return run

    def read(self, source: str, /, **options: Any) -> Run:
        """Read an installed source, showing its progress and notes."""
        return self.fetch(Fetch(installed_plugins().sources[source], options, Lines(source)))

    def fetch(self, fetch: Fetch) -> Run:
        self._inputs += [value for _, value in fetch.options if isinstance(value, Path)]
        self._refuse_overwriting()
        with self.store.in_use(), progress_display(fetch.source.name) as on_progress:
            run = fetch.run(on_progress)
        for note in run.notes:
            self.note(f"{run.label}: {printable(note)}")
        return run

    def decide(self, runs: Sequence[Run], new: Sequence[Run] = ()) -> NoReturn:
        """Decide on one run or two, and exit with the gate's code.

        Those of the runs that are `new` are stored, but only if nothing is refused.
        """
        self._refuse_overwriting()
        self._refuse_self_comparison(runs)
        runs = [self.store.recognise(run) if run in new else run for run in runs]
        labels = self.store.labels()
        if len(runs) == 2:
            report = compare(
                runs[0], runs[1], self.policy, labels=labels, base_policy=self._base_policy
            )
        else:
            report = check(runs[0], self.policy, labels=labels, base_policy=self._base_policy)
        dossier = Dossier(report, tuple(runs), labels)
        if new:
            self.store.add(new)
        # The saved report only feeds the workbench, so a read-only store can still be asked.
        with suppress(StoreError):
            self.store.save(dossier)
        self.finish(dossier)

    def finish(self, dossier: Dossier, *closing: str) -> NoReturn:
        """Print a result, send it to the sinks, and exit with its code."""
        record = dossier.record
        if isinstance(record, Selection):
            self.say(self.terminal.selection(record))
        else:
            is_stopped = any(d.reason == "evaluator_not_validated" for d in record.decisions)
            if is_stopped and not self.store.labels_file.exists():
                self.say(f"There is no labels file at {name_of(self.store.labels_file)}.")
            self.say(self.terminal.report(record, changed=self._changed))
        for sentence in closing:
            self.say(sentence)
        for delivery in self.deliveries:
            if receipt := delivery.send(dossier):
                self.say(printable(receipt))
        if self._as_json:
            say(record.model_dump_json(indent=2))
        if self._summary:
            say(markdown_of(record, self._invocation, self._notes))
        raise typer.Exit(record.exit_code)

    def _refuse_self_comparison(self, runs: Sequence[Run]) -> None:
        """On a retry, the baseline's name can have moved on to the candidate that just failed."""
        baseline, candidate = runs[0], runs[-1]
        is_same = len(runs) == 2 and (baseline.id, baseline.name) == (candidate.id, candidate.name)
        if is_same and baseline in self._loaded_by_name:
            raise InputError(
                f"The baseline now means {baseline.id}, which is the candidate itself: a name and "
                "`latest` mean the newest record. Name the baseline by its ID, or give it a "
                "name of its own."
            )

    def _refuse_overwriting(self) -> None:
        taken = {path.resolve() for path in self._inputs}
        for path in (delivery.destination for delivery in self.deliveries):
            if isinstance(path, Path):
                if path.resolve() in taken:
                    raise InputError(
                        f"{name_of(path)} is already an input or an output of this command. "
                        "Write the report to another file."
                    )
                taken.add(path.resolve())
