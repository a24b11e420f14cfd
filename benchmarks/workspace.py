"""The workspace's pages with much stored, beside its health check, idle and during long pushes."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.harness import Table, report
from oloproof import Dossier
from tests.web.workspace import pushes
from tests.web.workspace.hosts import POSTGRES, Person, Project, Server, postgres_cluster

ROUNDS = 20


def measure(quick: bool) -> list[Table]:
    stored, cases = (60, 5_000) if quick else (1_000, 100_000)
    pages, costs = [], []
    with _databases() as databases:
        for kind, address in databases.items():
            with Server(address, "--uploads-per-minute", "100000") as server:
                project = server.first_owner().new_project()
                paths = _fill(project, stored, cases)
                viewer = project.invite("viewer")
                idle = _latencies(viewer, paths, lambda rounds: rounds >= ROUNDS)
                busy, cost = _during_long_push(project, viewer, paths, 4 * cases)
            costs.append([kind, *cost])
            allowed = 5 * statistics.median(idle["Health check"]) + 100
            for page in paths:
                medians = [statistics.median(times[page]) for times in (idle, busy)]
                figures = [f"{ms:.1f}" for ms in (*medians, max(busy[page]), allowed)]
                pages.append([kind, page, *figures, "yes" if max(medians) <= allowed else "NO"])
    return [
        Table(
            "Workspace pages",
            f"Milliseconds over loopback, with {stored:,} runs stored. The detail pages are of "
            f"runs with {cases:,} cases. Busy is while another account's long push is taken in. "
            "A median may be five times the idle health check's, plus 100 ms.",
            ["Database", "Page", "Idle", "Busy", "Busy, slowest", "Allowed", "Within"],
            pages,
        ),
        Table(
            "A long push",
            f"A selection among three runs of {4 * cases:,} cases and two criteria, made again "
            "and stored while the pages above are asked for without pause.",
            ["Database", "MiB sent", "Seconds", "Server's peak MB", "Worker's peak MB"],
            costs,
        ),
    ]


@contextmanager
def _databases() -> Iterator[dict[str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        sqlite = {"SQLite": str(Path(folder) / "workspace.sqlite")}
        if POSTGRES is None:
            yield sqlite
            return
        with postgres_cluster() as new_database:
            yield sqlite | {"PostgreSQL": new_database()}


def _fill(project: Project, stored: int, cases: int) -> dict[str, str]:
    """Push small results until there are enough runs, then large ones. Return the pages to time."""

    def push(dossier: Dossier) -> str:
        return project.push(pushes.body_of(dossier)).raise_for_status().json()["url"]

    for seed in range(1, stored // 5 + 1):
        push(pushes.selection(pushes.candidates(seed)))
        push(pushes.comparison(seed))
    large = pushes.selection(pushes.candidates(cases=cases))
    selection = push(large)
    return {
        "Health check": "/health",
        "Runs": f"{project.path}/runs",
        "Runs, last page": f"{project.path}/runs?page={stored // 50}",
        "Comparisons": f"{project.path}/comparisons",
        "Candidates": f"{project.path}/candidates",
        "A run": f"{project.path}/runs/{large.runs[0].id}",
        "A comparison": push(pushes.comparison(cases=cases)),
        "A selection": selection,
        "An evidence page": project.owner.secret_from(f"{selection}/evidence", label="timing"),
    }


def _latencies(
    person: Person, paths: dict[str, str], is_enough: Callable[[int], bool]
) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {page: [] for page in paths}
    rounds = 0
    while not is_enough(rounds):
        for page, path in paths.items():
            start = time.perf_counter()
            person.get(path).raise_for_status()
            times[page].append(1000 * (time.perf_counter() - start))
        rounds += 1
    return times


def _during_long_push(
    project: Project, viewer: Person, paths: dict[str, str], cases: int
) -> tuple[dict[str, list[float]], list[str]]:
    body = pushes.body_of(pushes.selection(pushes.candidates(seed=10**6, cases=cases)))
    with ThreadPoolExecutor(1) as pool:
        pushing = pool.submit(project.push, body)
        times = _latencies(viewer, paths, lambda rounds: rounds > 0 and pushing.done())
        seconds = pushing.result().raise_for_status().elapsed.total_seconds()
    server = psutil.Process(project.server.process.pid)
    peaks = (_peak_mb(server), max(map(_peak_mb, server.children())))
    return times, [f"{len(body) / 2**20:.0f}", f"{seconds:.1f}", *map(str, peaks)]


def _peak_mb(process: psutil.Process) -> int:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) // 1024


if __name__ == "__main__":
    report(measure)
