"""What the runner costs per case beside its peers, how it scales, and what early stopping saves."""

import json
import statistics
import tempfile
from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.stats import binom

import oloproof
from benchmarks.harness import OLOPROOF, Cost, Table, peer_venv, report, timed_process
from oloproof_runner.looks import looks_at

INSTANT = """
def answer(case):
    return {"label": "yes"}
"""
SLOW = {
    "sync": "import time\ndef answer(case):\n    time.sleep(0.1)\n    return {'label': 'yes'}",
    "async": (
        "import asyncio\nasync def answer(case):\n    await asyncio.sleep(0.1)\n"
        "    return {'label': 'yes'}"
    ),
}
POLICY = "version: 1\nrules: [{id: floor, metric: right, min: 0.5}]\n"
OUR_PROJECT = """
dataset: cases.jsonl
system: {callable: "app:answer", concurrency: %d}
evaluators: [{type: exact_match, criterion: right, output: label, expected: expected.label}]
"""
PUBLISHED_PROJECT = """
version: 1
project: bench
dataset: cases.jsonl
system: {name: bench, version: "1", callable: "app:answer", config: {}}
evaluators: [{type: exact_match, criterion: right, field: label}]
"""
INSPECT_TASK = """
from inspect_ai import Task, task
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.scorer import exact
from inspect_ai.solver import solver

from app import answer

@solver
def system():
    async def solve(state, generate):
        state.output.completion = answer(state.input)["label"]
        return state
    return solve

def sample(case):
    return Sample(id=case["id"], input=case["input"]["question"], target=case["expected"]["label"])

@task
def bench():
    return Task(dataset=json_dataset("cases.jsonl", sample), solver=system(), scorer=exact())
"""
# The command exits 0 even if the task failed, which would be timed as a fast run.
INSPECT_RUN = """
from inspect_ai import eval

(log,) = eval("task.py", model=None, display="none")
assert log.status == "success" and log.results.scores[0].metrics["mean"].value == 1
"""


@contextmanager
def _project(cases: int, code: str = INSTANT, padding: int = 0) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "app.py").write_text(code)
        (folder / "release.yaml").write_text(POLICY)
        with (folder / "cases.jsonl").open("w") as file:
            for n in range(cases):
                question = {"question": f"Question {n}?" + " " * padding}
                case = {"id": f"c{n}", "input": question, "expected": {"label": "yes"}}
                print(json.dumps(case), file=file)
        yield folder


def _ours(folder: Path, concurrency: int = 8) -> Cost:
    (folder / "oloproof.yaml").write_text(OUR_PROJECT % concurrency)
    return timed_process([OLOPROOF, "run", "--store", "store"], folder)


def _published(folder: Path) -> Cost:
    (folder / "oloproof.yaml").write_text(PUBLISHED_PROJECT)
    command = peer_venv("oloproof", "oloproof==0.1.0a20") / "oloproof"
    return timed_process([command, "run"], folder, env=_home_in(folder))


def _inspect(folder: Path) -> Cost:
    (folder / "task.py").write_text(INSPECT_TASK)
    python = peer_venv("inspect", "inspect-ai==0.3.299") / "python"
    return timed_process([python, "-c", INSPECT_RUN], folder, env=_home_in(folder))


def _home_in(folder: Path) -> dict[str, str]:
    """The peers keep keys and traces under the home folder."""
    (folder / "home").mkdir()
    return {"HOME": str(folder / "home")}


def _median_seconds(tool: Callable[[Path], Cost], cases: int, repeats: int) -> float:
    def once() -> float:
        with _project(cases) as folder:
            return tool(folder).seconds

    return statistics.median(once() for _ in range(repeats))


def _overhead(quick: bool) -> Table:
    few, many, repeats = (50, 550, 1) if quick else (100, 2100, 3)
    tools = {
        "Oloproof": _ours,
        "PyPI `oloproof` 0.1.0a20": _published,
        "Inspect 0.3.299, no model": _inspect,
    }
    rows = []
    for name, tool in tools.items():
        small, large = (_median_seconds(tool, cases, repeats) for cases in (few, many))
        each = (large - small) / (many - few)
        rows.append([name, f"{small:.2f} s", f"{large:.2f} s", f"{each * 1000:.2f} ms"])
    return Table(
        "Running a system: overhead",
        "A function that returns at once, scored by exact match, from an empty store. Whole "
        f"processes, median of {repeats}. The last column is the slope between the two sizes.",
        ["Tool", f"{few:,} cases", f"{many:,} cases", "Each further case"],
        rows,
    )


def _throughput(quick: bool) -> Table:
    cases = 64 * (30 if quick else 300)
    ideal = cases / 64 * 0.1
    rows = []
    for kind, code in SLOW.items():
        with _project(cases, code) as folder:
            seconds = _ours(folder, concurrency=64).seconds
        rows.append([kind, f"{seconds:.2f} s", f"{ideal / seconds:.1%}"])
    return Table(
        "Running a system: throughput",
        f"{cases:,} cases through a function that takes 100 ms, at concurrency 64, so ideally "
        f"{ideal:.0f} s. The whole process, start-up and gate included.",
        ["Function", "Time", "Of ideal"],
        rows,
    )


def _memory(quick: bool) -> Table:
    rows = []
    for cases in (1000, 10_000) if quick else (1000, 10_000, 100_000):
        with _project(cases, "answer = lambda case: case | {'label': 'yes'}", 4000) as folder:
            first, again = _ours(folder), _ours(folder)
        peak = max(first.peak_mb, again.peak_mb)
        times = [f"{cost.seconds:.1f} s" for cost in (first, again)]
        rows.append([f"{cases:,}", f"{cases * 8 / 1000:,.0f} MB", *times, f"{peak:.0f} MB"])
    return Table(
        "Running a system: memory",
        "Each case has 4 kB of input and 4 kB of output. Memory is that of the largest process.",
        ["Cases", "Content", "First run", "Reused", "Peak memory"],
        rows,
    )


class Odds(NamedTuple):
    """What early stopping does to a system with a given true pass rate."""

    passes: float
    mean_cases: float
    within_a_fifth: float


STOPPING_CASES = 4000
STOPPING_POLICY = {"early_stopping": True, "rules": [{"id": "r", "metric": "ok", "min": 0.9}]}


@cache
def _boundaries() -> list[tuple[int, int, int]]:
    """Ask the real gate, at each real look, from how many passes it stops failing, and passes."""
    policy = oloproof.read_policy(STOPPING_POLICY)
    found = []
    for _, look in looks_at([f"c{n}" for n in range(STOPPING_CASES)], policy):
        size = STOPPING_CASES - look.cases_left

        def rank(passes: int, size: int = size, look: oloproof.Look = look) -> int:
            scores = [oloproof.Score(n, "ok", n < passes) for n in range(size)]
            execution = oloproof.Execution(measured=("ok",), look=look)
            run = oloproof.run_from_events([execution, *scores], name="simulated")
            state = oloproof.check(run, policy).decisions[0].state
            return ["FAIL", "INSUFFICIENT_EVIDENCE", "PASS"].index(state)

        undecided, passing = (bisect_left(range(size + 1), step, key=rank) for step in (1, 2))
        found.append((size, undecided, passing))
    return found


def stopping_odds(rate: float) -> Odds:
    """Sum the binomial over every path through the looks, so there is no simulation error."""
    going, taken = np.ones(1), 0
    passes = mean_cases = within_a_fifth = 0.0
    for size, undecided, passing in _boundaries():
        added = size - taken
        mean_cases += added * going.sum()
        going = np.convolve(going, binom.pmf(np.arange(added + 1), added, rate))
        passes += going[passing:].sum()
        going[:undecided] = going[passing:] = 0
        taken = size
        if size <= STOPPING_CASES / 5:
            within_a_fifth = 1 - going.sum()
    return Odds(passes, mean_cases, within_a_fifth)


def _stopping() -> Table:
    odds = {rate: stopping_odds(rate) for rate in (0.80, 0.88, 0.8999, 0.92, 0.95)}
    return Table(
        "Early stopping",
        f"{STOPPING_CASES:,} cases against `min: 0.90` at 95%. Exact binomial sums over the gate's "
        "own decisions at each look. Below the bar, at most 2.5% may pass.",
        ["True rate", "Passes", "Mean cases run", "Stops within a fifth"],
        [
            [rate, f"{o.passes:.2%}", f"{o.mean_cases:,.0f}", f"{o.within_a_fifth:.1%}"]
            for rate, o in odds.items()
        ],
    )


def measure(quick: bool) -> list[Table]:
    return [_overhead(quick), _throughput(quick), _memory(quick), _stopping()]


if __name__ == "__main__":
    report(measure)
