"""Whole-process time and peak memory, beside the peers."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import (
    OLOPROOF,
    ROOT,
    Cost,
    Table,
    best_in_turn,
    peer_venv,
    report,
    timed_process,
)
from benchmarks.inputs import Shape

VERDICTS = (0, 1, 3)
_PAIRS = """
import sys, polars as pl
a, b = (pl.read_csv(name) for name in sys.argv[1:])
pairs = a.join(b, on="case_id")
before, after = pairs["score"].to_numpy(), pairs["score_right"].to_numpy()
"""
EVALSTATS = """
import sys, pandas, evalstats
rows = pandas.concat(pandas.read_csv(name).assign(model=name) for name in sys.argv[1:])
rows = rows.rename(columns={"case_id": "item"})[["model", "item", "score"]]
result = evalstats.compare(evalstats.load_from(rows), factors="model", score_range=(0, 1))
print(result.to_dict()["pairwise"])
"""
SCRIPTS = {
    "Oloproof": "import sys, oloproof; print(oloproof.compare(*sys.argv[1:]))",
    "scipy paired t": f"{_PAIRS}from scipy import stats\n"
    "print(stats.ttest_rel(after, before).confidence_interval())",
    "scipy bootstrap": f"{_PAIRS}from scipy import stats\nimport numpy\n"
    "print(stats.bootstrap((after - before,), numpy.mean, method='percentile', batch=500))",
}


def cost_text(cost: Cost) -> str:
    return f"{cost.seconds:.2f} s, {cost.peak_mb:,.0f} MB"


def beside(job: str, ours: Cost, theirs: Cost) -> list[str]:
    return [job, cost_text(ours), cost_text(theirs), f"{theirs.seconds / ours.seconds:.1f}x"]


@contextmanager
def folder_with(shape: Shape | None) -> Iterator[Path]:
    """Give a folder with this shape's files, or with the example's."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        if shape:
            shape.write(folder)
        else:
            timed_process([OLOPROOF, "init", "--example", "second-opinion"], folder)
            ours = (folder / "statistics-only.yaml").read_text()
            (folder / "ours.yaml").write_text(ours)
            (folder / "theirs.yaml").write_text(ours.replace(", direction: maximize", ""))
        yield folder


def fresh_import(program: Path, folder: Path, files: list[str], policy: str) -> Cost:
    shutil.rmtree(folder / ".oloproof", ignore_errors=True)
    command = [program, "scores", "import", *files, "--policy", f"{policy}.yaml"]
    return timed_process(command, folder, VERDICTS, {"HOME": str(folder)})


def _beside_published(quick: bool) -> Table:
    peer = peer_venv("oloproof", "oloproof==0.1.0a20") / "oloproof"
    shapes = {
        "the 150-case example": None,
        "20 criteria of 200 cases": Shape(200, 20),
        "2,000 cases, 500-character IDs, JSON Lines": Shape(2000, 1, 500, "jsonl"),
        "10,000 cases": Shape(10_000),
        "50,000 cases": Shape(50_000),
    }
    later = {
        "compare": (
            ["before", "after", "--policy", "ours.yaml"],
            ["latest", "latest~1", "--policy", "theirs.yaml"],
        ),
        "gate": (["latest", "--policy", "release.yaml"],) * 2,
        "runs": (["list"], []),
        "--help": ([], []),
    }
    rows = []
    for name, shape in list(shapes.items())[: 2 if quick else None]:
        files = shape.files if shape else Shape(0).files
        with folder_with(shape) as ours, folder_with(shape) as theirs:
            mine = min(fresh_import(OLOPROOF, ours, files, "ours") for _ in range(3))
            other = min(
                fresh_import(peer, theirs, files, "theirs") for _ in range(1 if shape else 3)
            )
            rows.append(beside(f"`scores import`, {name}", mine, other))
            for command, (my_words, their_words) in later.items() if shape == Shape(10_000) else ():
                mine, other = best_in_turn(
                    partial(timed_process, [OLOPROOF, command, *my_words], ours, VERDICTS),
                    partial(
                        timed_process,
                        [peer, command, *their_words],
                        theirs,
                        VERDICTS,
                        {"HOME": str(theirs)},
                    ),
                )
                rows.append(beside(f"`{command}`, {name}", mine, other))
    return Table(
        "Beside the published oloproof",
        "Two files and a superiority rule; the whole process; an empty store for each import. The "
        "peer is the unrelated PyPI package `oloproof` 0.1.0a20, run as a black box. Each time is "
        "the best of three or more, except the peer's imports of simulated files, which run once.",
        ["Job", "Oloproof", "Published 0.1.0a20", "Faster by"],
        rows,
    )


def _beside_polars(quick: bool) -> Table:
    cases = 10**5 if quick else 10**6
    shapes = {
        f"{cases:,} cases": Shape(cases),
        f"{cases:,} cases, JSON Lines": Shape(cases, suffix="jsonl"),
        f"{cases // 10:,} cases, 500-character IDs": Shape(cases // 10, id_length=500),
        "1,000 criteria of 200 cases": Shape(200, 1000),
    }
    rows = []
    for name, shape in shapes.items():
        script = [sys.executable, ROOT / "benchmarks" / "bare_polars.py", *shape.files]
        with folder_with(shape) as folder:
            ours, floor = best_in_turn(
                partial(fresh_import, OLOPROOF, folder, shape.files, "ours"),
                partial(timed_process, script, folder),
            )
        rows.append(
            [name, cost_text(ours), cost_text(floor), f"{ours.seconds / floor.seconds:.2f}"]
        )
    return Table(
        "Beside a bare Polars script",
        "`scores import` of two files of continuous scores, beside `benchmarks/bare_polars.py`, "
        "which reads, checks, hashes, stores and joins them but gives no interval. Best of five.",
        ["Each file", "Oloproof", "Bare script", "Our time over its"],
        rows,
    )


def _beside_libraries(quick: bool) -> Table:
    evalstats = peer_venv("evalstats", "evalstats==0.3.3") / "python"
    rows = []
    for cases in (150, 10_000) if quick else (150, 10_000, 10**6):
        shape = Shape(cases)
        commands = [[sys.executable, "-c", script] for script in SCRIPTS.values()]
        commands.append([evalstats, "-W", "ignore", "-c", EVALSTATS])
        with folder_with(shape) as folder:
            timed = commands[: 2 if cases > 10_000 else None]
            costs = best_in_turn(
                *(partial(timed_process, [*c, *shape.files], folder) for c in timed)
            )
        ratio = min(costs[1:]).seconds / costs[0].seconds
        rows.append(
            [f"{cases:,}", *[*map(cost_text, costs), "not run", "not run"][:4], f"{ratio:.1f}x"]
        )
    return Table(
        "From Python, beside approximate methods",
        "A fresh process reads two CSV files, pairs them and prints an interval. The peers do no "
        "checks and give no guarantee. Best of five. Resampling a million cases was not run.",
        ["Cases", *SCRIPTS, "evalstats 0.3.3", "Faster than the best by"],
        rows,
    )


def _adapter_overhead(quick: bool) -> Table:
    plain = [
        ROOT / "core",
        ROOT / "runner",
        ROOT / "evaluators" / "basic",
        *ROOT.glob("methods/*"),
        *ROOT.glob("sinks/*"),
    ]
    programs = [
        peer_venv(name, *(f"--editable={path}" for path in packages)) / "oloproof"
        for name, packages in (("plain", plain), ("adapters", [*plain, *ROOT.glob("adapters/*")]))
    ]
    jobs = {"`--help`": ["--help"], "`scores import`": ["scores", "import", *Shape(0).files]}
    rows = []
    with folder_with(None) as folder:
        for job, words in jobs.items():
            tries = (partial(timed_process, [program, *words], folder) for program in programs)
            costs = best_in_turn(*tries, rounds=3 if quick else 15)
            without, with_all = (cost.seconds for cost in costs)
            rows.append(
                [job, f"{without:.3f} s", f"{with_all:.3f} s", f"{with_all / without - 1:+.1%}"]
            )
    return Table(
        "What installed adapters cost other commands",
        "Two environments, one with all seven adapters and their SDKs. Best of 15, taken in turn.",
        ["Command", "No adapter", "All seven", "Change"],
        rows,
    )


def measure(quick: bool) -> list[Table]:
    return [
        part(quick)
        for part in (_beside_published, _beside_polars, _beside_libraries, _adapter_overhead)
    ]


if __name__ == "__main__":
    report(measure)
