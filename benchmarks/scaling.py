"""How each command's and Python entry point's time and memory grow with its input."""

import json
import sys
from dataclasses import replace

import oloproof
from benchmarks.harness import OLOPROOF, Table, report, timed_process
from benchmarks.inputs import Shape
from benchmarks.speed import VERDICTS, cost_text, folder_with

OBJECTIVE = {"metric": "m0", "direction": "maximize"}
COMMANDS = {
    "scores import": "before.csv after.csv --policy ours.yaml",
    "scores export": "file after.csv out.jsonl",
    "compare": "before after --policy ours.yaml --changed",
    "gate": "after --policy release.yaml --html report.html",
    "plan": "before after --policy ours.yaml --effect 0.01",
    "select": "select.yaml --save",
    "pipeline": "pipeline.yaml",
    "runs show": "after --failures",
    "runs export": "after out.csv",
}
CALLS = {
    "read_scores": "'after.csv'",
    "check": "'after.csv', 'release.yaml'",
    "compare": "'before.csv', 'after.csv', 'ours.yaml'",
    "select": f"dict(a='before.csv', b='after.csv'), {OBJECTIVE}, 'release.yaml'",
    "plan": "'after.csv', 'ours.yaml', baseline='before.csv', effect=0.01",
}
PIPELINE = {
    "baseline": "before.csv",
    "candidate": "after.csv",
    "policy": "ours.yaml",
    "sinks": [{"sink": sink, "path": f"out.{sink}"} for sink in ("html", "junit", "json")],
}


def _selection_of(candidates: list[str]) -> str:
    return json.dumps(
        {"select": {"candidates": {c: c for c in candidates}, "objective": OBJECTIVE}}
    )


def _by_cases(sizes: list[int]) -> Table:
    jobs = {f"`{name}`": [OLOPROOF, *f"{name} {rest}".split()] for name, rest in COMMANDS.items()}
    for name, arguments in CALLS.items():
        jobs[f"`oloproof.{name}()`"] = [
            sys.executable,
            "-c",
            f"import oloproof; oloproof.{name}({arguments})",
        ]
    costs = {job: [] for job in jobs}
    for cases in sizes:
        with folder_with(Shape(cases)) as folder:
            (folder / "select.yaml").write_text(_selection_of(["before", "after"]))
            (folder / "pipeline.yaml").write_text(json.dumps(PIPELINE))
            for job, command in jobs.items():
                costs[job].append(timed_process(command, folder, VERDICTS))
    return Table(
        "Growth with the number of cases",
        "One whole process each, on continuous scores. The last column is what the last tenfold "
        "step multiplies time and memory by; the target is at most 12.",
        ["Job", *(f"{cases:,} cases" for cases in sizes), "Last step"],
        [
            [
                job,
                *map(cost_text, c),
                f"{c[-1].seconds / c[-2].seconds:.1f}x, {c[-1].peak_mb / c[-2].peak_mb:.1f}x",
            ]
            for job, c in costs.items()
        ],
    )


def _many_criteria(count: int):
    with folder_with(Shape(200, count)) as folder:
        command = [OLOPROOF, "scores", "import", *Shape(0).files, "--policy", "ours.yaml"]
        return [timed_process(command, folder, VERDICTS)]


def _many_candidates(count: int):
    names = [f"{index}.csv" for index in range(count)]
    with folder_with(None) as folder:
        Shape(10_000).write(folder, names)
        (folder / "select.yaml").write_text(_selection_of(names))
        return [timed_process([OLOPROOF, "select", "--save"], folder, VERDICTS)]


def _many_runs(count: int):
    with folder_with(Shape(150)) as folder:
        run = oloproof.read_scores(folder / "before.csv")
        table = run.table.head(1)
        runs = (
            oloproof.Run.of(table.with_columns(value=i / count), run.instruments)
            for i in range(count)
        )
        oloproof.Store(folder / ".oloproof").add([replace(run, name="nightly") for run in runs])
        commands = (["scores", "import", *Shape(0).files], ["runs", "list"], ["evaluators", "list"])
        return [timed_process([OLOPROOF, *words], folder) for words in commands]


def _by_other_sizes(quick: bool) -> Table:
    rows = []
    for timed, count, jobs in (
        (_many_criteria, 10_000, ["`scores import`, criteria of 200 cases"]),
        (_many_candidates, 50, ["`select --save`, candidates of 10,000 cases"]),
        (
            _many_runs,
            10_000,
            [
                f"`{c}`, runs in the store"
                for c in ("scores import", "runs list", "evaluators list")
            ],
        ),
    ):
        most = min(count, 100) if quick else count
        for job, few, many in zip(jobs, timed(most // 10), timed(most), strict=True):
            rows.append([job, f"{most // 10:,}: {cost_text(few)}", f"{most:,}: {cost_text(many)}"])
    return Table(
        "Growth with criteria, candidates and runs",
        "One whole process each.",
        ["Job", "Fewer", "Ten times as many"],
        rows,
    )


def measure(quick: bool) -> list[Table]:
    return [
        _by_cases([150, 1500] if quick else [150, 10_000, 10**5, 10**6]),
        _by_other_sizes(quick),
    ]


if __name__ == "__main__":
    report(measure)
