"""Decides whether earlier results still stand, and files new ones with what they depend on."""

import json
import os
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from oloproof import InputError, digest_of, printable, quoted
from oloproof_runner.project import Project
from oloproof_runner.results import Result, Results
from oloproof_runner.systems.base import System
from oloproof_runner.worker.facts import Fact, Subject


class Reuse:
    """One run's view of the kept results. Call `begin` first and `end` last."""

    def __init__(self, project: Project, system: System, results: Results) -> None:
        self.notes: list[str] = []
        self._project = project
        self._system = system
        self._results = results
        self._state = 0
        self._unwatched = project.system.callable is None

    @property
    def is_possible(self) -> bool:
        """Whether a later run could use this one's results."""
        return not self._unwatched or self._project.system.version is not None

    async def begin(self, fresh: bool) -> None:
        """Take up the newest state whose facts all hold, or else start a new one."""
        # Keys stay in the order written, since a prompt may be built from the config.
        block = json.dumps(self._project.system.model_dump(mode="json"))
        identity = digest_of([str(self._project.folder), block])
        states = {} if fresh or not self.is_possible else self._results.states_of(identity)
        states = {state: facts for state, facts in states.items() if self._can_vouch_for(facts)}
        declared = list(self._declared())
        now = await self._survey([*declared, *(f[:2] for facts in states.values() for f in facts)])
        changes = {state: _changed(facts, now) for state, facts in states.items()}
        standing = next((state for state, changed in changes.items() if not changed), None)
        if changes and standing is None:
            changed = self._describe(changes[self._results.last_used(changes)])
            self.notes.append(f"Nothing was reused, because {changed} changed.")
        self._state = self._results.use_state(identity, standing)
        self._results.add_facts(self._state, (Fact(*subject, now[subject]) for subject in declared))

    async def end(self) -> None:
        """Make sure that the results cannot be reused if anything changed under them."""
        self._file_facts()
        if not self.is_possible:
            self.notes.append(
                "A command, a service or a callable that starts processes cannot be watched for "
                "changes, so its results are reused only if you give `system` a `version`."
            )
            return
        facts = self._results.facts_of(self._state)
        now = await self._survey([fact[:2] for fact in facts])
        if changed := _changed(facts, now):
            self._results.add_facts(self._state, (Fact(*each, now[each]) for each in changed))
            self.notes.append(
                f"During the run {self._describe(changed)} changed, so its results may mix two "
                "versions of the system, and will not be reused."
            )

    def result(self, request: bytes) -> Result | None:
        return self._results.result(self._state, request)

    def add_result(self, request: bytes, result: Result) -> None:
        self._file_facts()  # First, so that no result is ever on disk without them.
        self._results.add_result(self._state, request, result)

    def score(self, trial: bytes) -> float | bool | None:
        return self._results.score(self._state, trial)

    def add_score(self, trial: bytes, value: float | bool) -> None:
        self._results.add_score(self._state, trial, value)

    def _file_facts(self) -> None:
        if facts := self._system.facts:
            self._unwatched |= any(fact.kind == "unwatched" for fact in facts)
            self._results.add_facts(self._state, facts)
            facts.clear()

    def _can_vouch_for(self, facts: Iterable[Fact]) -> bool:
        versioned = self._project.system.version is not None
        return versioned or all(fact.kind != "unwatched" for fact in facts)

    def _declared(self) -> Iterable[Subject]:
        if http := self._project.system.http:
            yield from (("variable", name) for name in http.variables)
        # The program and its script. What follows a long option may be a file that it writes.
        for word in takewhile(lambda w: not w.startswith("--"), self._project.system.command or ()):
            if (path := self._project.folder / word).is_file():
                yield "file", str(path)
        for index, name in enumerate(self._project.system.depends_on):
            path = self._project.folder / name
            if not os.path.lexists(path):
                place = self._project.lines.at("system", "depends_on", index)
                raise InputError(f"{place}: there is no {quoted(name)}. Name a file or a folder.")
            yield "tree", str(path)

    async def _survey(self, subjects: Iterable[Subject]) -> dict[Subject, str]:
        distinct = list(dict.fromkeys(subjects))
        values = await self._system.survey(distinct) if distinct else []
        return dict(zip(distinct, values, strict=True))

    def _describe(self, subjects: Sequence[Subject]) -> str:
        # A change to the whole environment is told by the variable behind it, where that is known.
        ordered = sorted(subjects, key=lambda subject: subject[0] == "environment")
        names = list(dict.fromkeys(_name(subject, self._project.folder) for subject in ordered))
        return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def _changed(facts: Iterable[Fact], now: dict[Subject, str]) -> list[Subject]:
    return [(kind, name) for kind, name, value in facts if now[kind, name] != value]


def _name(subject: Subject, folder: Path) -> str:
    kind, name = subject
    path = name.removeprefix(f"{folder}{os.sep}")
    names = {
        "variable": f"the variable {name}",
        "environment": "the proxy settings" if name else "the set of environment variables",
        "module": f"the module {path}",
        "package": f"the package {name}",
        "python": "the version of Python",
        "listing": f"the list of files in {path}",
    }
    return printable(names.get(kind, path))
