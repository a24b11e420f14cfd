"""Exports a large experiment from each hosted tool, beside a plain loop over its SDK."""

import multiprocessing
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.harness import OLOPROOF, ROOT, Table, report, timed_process
from tests.adapters.hosted.stand_ins.braintrust import Braintrust
from tests.adapters.hosted.stand_ins.langfuse import Langfuse
from tests.adapters.hosted.stand_ins.langsmith import LangSmith
from tests.adapters.hosted.stand_ins.loopback import serving

CRITERIA = ("quality", "tone")


class Job(NamedTuple):
    label: str
    stand_in: Any
    cases: int
    with_loop: bool = True


def _serve(job: Job, pipe: Connection) -> None:
    stand_in = job.stand_in()
    for case in range(job.cases):
        stand_in.add(f"{case:036}", dict.fromkeys(CRITERIA, case % 101 / 100))
    with serving(stand_in) as environment:
        pipe.send((stand_in.name, list(stand_in.options().values()), environment))
        while pipe.recv():
            pipe.send(len(stand_in.requests))
            stand_in.requests.clear()


@contextmanager
def _server(job: Job) -> Iterator[Connection]:
    """Serve from another process, since a child's peak memory starts at its parent's."""
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(target=_serve, args=(job, theirs))
    process.start()
    try:
        yield ours
    finally:
        process.terminate()
        process.join()


def _row(job: Job) -> list[object]:
    with _server(job) as server, tempfile.TemporaryDirectory() as folder:
        tool, arguments, environment = server.recv()
        out = Path(folder, "scores.csv")

        def run(*command: str) -> tuple[float, str]:
            seconds, peak_mb = timed_process([*command, out], ROOT, env=environment)
            if out.read_text().count("\n") != 1 + job.cases * len(CRITERIA):
                raise RuntimeError(f"{command} lost scores")
            out.unlink()
            server.send(True)
            return seconds, f"{seconds:.1f} s, {peak_mb:.0f} MB, {server.recv():,} requests"

        export = [str(OLOPROOF), "scores", "export", tool, *arguments]
        if tool == "braintrust":
            run(*export)  # Its stand-in works out a query's rows on first sight.
        ours, our_cost = run(*export)
        if not job.with_loop:
            return [job.label, f"{job.cases:,}", our_cost, "not run", ""]
        plain, plain_cost = run(sys.executable, "-m", "tests.adapters.hosted.plain_loops", tool)
    return [job.label, f"{job.cases:,}", our_cost, plain_cost, f"{plain / ours:.1f}x"]


def measure(quick: bool) -> list[Table]:
    cases = 5_000 if quick else 100_000
    jobs = [
        Job("Braintrust, 15-byte texts", Braintrust, cases),
        Job("Braintrust, 500-byte texts", partial(Braintrust, content="x" * 500), cases),
        Job("LangSmith", LangSmith, cases),
        Job("Langfuse", Langfuse, cases, with_loop=False),
        Job("Langfuse", Langfuse, cases // 20),
    ]
    return [
        Table(
            "Exporting from hosted tools",
            "Two scores a case, from a stand-in on loopback, so with no network delay or rate "
            "limit. Whole process, one run. The plain loop uses the SDK's typed calls, batched, "
            "and makes none of the export's checks. Braintrust's also fetches each span's input, "
            "output and expected text. Langfuse's is too slow to run at the full size.",
            ["Tool", "Cases", "`scores export`", "Plain loop over the SDK", "Speed-up"],
            [_row(job) for job in jobs],
        )
    ]


if __name__ == "__main__":
    report(measure)
