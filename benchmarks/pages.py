"""How fast the workbench answers on a full store, and how large the HTML report gets."""

import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import httpx
import numpy as np
import polars as pl

import oloproof
from benchmarks.harness import OLOPROOF, Table, report
from oloproof import Dossier, Labelling, Run, Store
from oloproof_html.report import report_page

VISITS = 10
POLICY = {
    "require_validated_evaluators": False,
    "rules": [{"id": "good-enough", "metric": "m0", "min": 0.45}],
}


def simulated(seed: int, cases: int, criteria: int = 2) -> Run:
    """Make a run whose first criterion is pass/fail, and whose others' scores are all distinct."""
    rows = np.arange(cases * criteria)
    values = pl.lit(pl.Series(np.random.default_rng(seed).random(len(rows))))
    is_verdict = pl.col("criterion") == 0
    frame = pl.DataFrame({"case_id": rows % cases, "criterion": rows // cases}).select(
        case_id=pl.format("case-{}", "case_id"),
        criterion=pl.format("m{}", "criterion"),
        passed=pl.when(is_verdict).then(values < 0.5),
        score=pl.when(~is_verdict).then(values),
        score_min=pl.when(~is_verdict).then(0),
        score_max=pl.when(~is_verdict).then(1),
        judge=pl.lit("simulated-judge"),
    )
    return replace(oloproof.read_scores(frame), name=f"run-{seed}")


def fill(store: Store, runs: int, cases: int) -> dict[str, str]:
    """Store runs, results and labels, and return the pages to visit."""
    small = [simulated(seed, 100) for seed in range(runs - 4)]
    large = [simulated(runs + seed, cases) for seed in range(3)]
    wide = simulated(2 * runs, cases, criteria=10)
    store.add([*small, wide, *large])
    for pair in [*pairwise(small), (large[0], large[1])]:
        store.save(Dossier(oloproof.compare(*pair, POLICY), pair))
    named = {run.name: run for run in large}
    selection = oloproof.select(named, {"metric": "m1", "direction": "minimize"}, POLICY)
    store.save(Dossier(selection, tuple(named[c.name] for c in selection.candidates)))
    work = Labelling(store)
    for number, row in enumerate(work.sample(large[2], "m0").rows):
        work.record(row.row, number % 2 == 0)
    return {
        "Runs": "/runs",
        "Runs, last page": f"/runs?page={runs // 50}",
        "A run, 2 criteria": f"/runs/{large[0].id}",
        "A run, 10 criteria (intervals behind a link)": f"/runs/{wide.id}",
        "Comparisons": "/comparisons",
        "A comparison": "/comparisons/latest",
        "Candidates": "/candidates",
        "A selection": "/candidates/latest",
        "Judges": "/judges",
        "A judge": "/judges/m0",
        "A case to label": f"/label?run={large[1].id}&criterion=m0",
    }


@contextmanager
def workbench_on(store: Store) -> Iterator[httpx.Client]:
    command = [OLOPROOF, "workbench", "--port", "0", "--store", store.folder]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stdout.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, timeout=60) as client:
                yield client
        finally:
            server.terminate()


def visits(client: httpx.Client, path: str) -> list[float]:
    """Time a page in milliseconds, first visit first."""
    times = []
    for _ in range(VISITS):
        start = time.perf_counter()
        client.get(path).raise_for_status()
        times.append(1000 * (time.perf_counter() - start))
    return times


def page_times(runs: int, cases: int) -> Table:
    with tempfile.TemporaryDirectory() as folder:
        store = Store.at(Path(folder, ".oloproof"))
        pages = fill(store, runs, cases)
        with workbench_on(store) as client:
            health = statistics.median(visits(client, "/health"))
            times = {name: visits(client, path) for name, path in pages.items()}
    budget = 5 * health + 100
    return Table(
        "Workbench pages",
        f"{runs:,} simulated runs are stored, with as many comparisons. Every page about one thing "
        f"is about runs of {cases:,} cases. A newly started server is asked for each page {VISITS} "
        f"times. Its health check takes {health:.1f} ms, so the budget of five times that plus "
        f"100 ms is {budget:.0f} ms.",
        ("Page", "First visit (ms)", "Median (ms)", "First visit within budget"),
        [
            (
                name,
                f"{ms[0]:.0f}",
                f"{statistics.median(ms):.0f}",
                "yes" if ms[0] <= budget else "no",
            )
            for name, ms in times.items()
        ],
    )


def report_sizes(shapes: list[tuple[int, int]]) -> Table:
    rows = []
    for cases, criteria in shapes:
        record = oloproof.compare(*(simulated(seed, cases, criteria) for seed in (0, 1)), POLICY)
        size = len(report_page(record, {}).encode())
        rows.append((f"{cases:,}", f"{criteria:,}", f"{size / 1000:.0f}"))
    return Table(
        "Size of the HTML report",
        "A comparison of two simulated runs.",
        ("Cases", "Criteria", "Size (kB)"),
        rows,
    )


def measure(quick: bool) -> list[Table]:
    if quick:
        return [page_times(50, 1_000), report_sizes([(1_000, 2), (10, 200)])]
    return [page_times(1_000, 100_000), report_sizes([(150, 2), (10**6, 2), (10, 10_000)])]


if __name__ == "__main__":
    report(measure)
