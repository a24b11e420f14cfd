"""Small real projects on disk, whose systems count their calls."""

import json
import textwrap
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import yaml

import oloproof
from oloproof_runner import run_project

# Appending to a file is not reading it, so the count is no part of what the system depends on.
COUNTING = """
def count(case):
    with open("calls.log", "a") as log:
        log.write(f"{case}\\n")
"""
VALUE = {"type": "measure", "criterion": "value", "scale": [0, 1000]}


@dataclass
class Folder:
    """A project whose case `cN` has the input N, and whose criterion `value` is the output."""

    path: Path
    store: Path

    def write(self, name: str, text: str) -> Path:
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(text))
        return file

    def cases(self, count: int) -> None:
        rows = ({"id": f"c{n}", "input": n, "expected": n} for n in range(count))
        self.write("cases.jsonl", "".join(json.dumps(row) + "\n" for row in rows))

    def code(self, source: str) -> None:
        self.write("agent.py", COUNTING + textwrap.dedent(source))

    def project(self, evaluators=(VALUE,), **system) -> None:
        if not system.keys() & {"command", "http"}:
            system.setdefault("callable", "agent:answer")
        project = {"dataset": "cases.jsonl", "system": system, "evaluators": list(evaluators)}
        self.write("oloproof.yaml", yaml.safe_dump(project, sort_keys=False))

    def run(self, **options) -> oloproof.Run:
        return run_project(self.path / "oloproof.yaml", store=self.store, **options)

    def values(self, **options) -> list[float | None]:
        return values_of(self.run(**options))

    def logged(self) -> list[str]:
        log = self.path / "calls.log"
        return log.read_text().splitlines() if log.exists() else []

    def calls(self) -> int:
        """Count the calls since this was last asked."""
        count = len(self.logged())
        (self.path / "calls.log").unlink(missing_ok=True)
        return count


def values_of(run: oloproof.Run, criterion: str = "value") -> list[float | None]:
    scores = {case: value for name, case, value in run.table.iter_rows() if name == criterion}
    return [scores[case] for case in sorted(scores, key=lambda case: int(case[1:]))]


def wait_for(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
