"""Simulated results, and the bodies that push them, honest or not."""

import io
import json

import numpy as np
import polars as pl

import oloproof
from oloproof import Cleared, Dossier
from oloproof_workspace.wire import pack, read_files, read_manifest
from tests.web.workspace.hosts import contents

POLICY = {
    "metrics": {"solved": {"measured": True}, "cost": {"measured": True}},
    "rules": [{"id": "good-enough", "metric": "solved", "min": 0.7}],
}
BETTER = POLICY | {"rules": [{"id": "better", "metric": "solved", "kind": "superiority"}]}
CHEAPEST = {"metric": "cost", "direction": "minimize"}


def scores(seed, rate=0.9, cost=1.0, cases=200):
    draw = np.random.default_rng(seed)
    ids = "ticket-" + pl.int_range(cases, eager=True).cast(pl.String)
    solved = {"criterion": "solved", "passed": draw.random(cases) < rate}
    costs = {"criterion": "cost", "score": (cost + draw.random(cases)).round(1)}
    frames = (solved, costs | {"score_min": 0, "score_max": 5})
    return pl.concat((pl.DataFrame({"case_id": ids} | rows) for rows in frames), how="diagonal")


def candidates(seed=0, cases=200):
    """Small is cheap but not good enough, so medium wins, with a clear lead over large."""
    shapes = {"small": (0.6, 0.2), "medium": (0.9, 1.0), "large": (0.95, 3.0)}
    return {
        name: scores([seed, index], *shape, cases)
        for index, (name, shape) in enumerate(shapes.items())
    }


def selection(frames=None, policy=POLICY):
    runs = {
        name: oloproof.read_scores(f, name=name) for name, f in (frames or candidates()).items()
    }
    record = oloproof.select(runs, CHEAPEST, policy)
    return Dossier(record, tuple(runs[candidate.name] for candidate in record.candidates))


def comparison(seed=0, cases=200):
    before = oloproof.read_scores(scores([seed, 10], 0.6, cases=cases), name="before")
    after = oloproof.read_scores(scores([seed, 11], 0.9, cases=cases), name="after")
    return Dossier(oloproof.compare(before, after, BETTER), (before, after))


def run_alone(seed, cases=200):
    run = oloproof.read_scores(scores([seed, 20], cases=cases), name=f"run-{seed}")
    return Dossier(oloproof.check(run), (run,))


def body_of(dossier, **options):
    ids = {run.id: run.id for run in dossier.runs}
    return b"".join(pack(Cleared(dossier.record, dossier.runs, dossier.labels, ids), **options))


def opened(body):
    """Return a body's manifest as plain data, and its scores files by run ID."""
    stream = io.BytesIO(body)
    manifest = read_manifest(stream)
    return manifest.model_dump(mode="json"), dict(read_files(stream, manifest))


def sealed(manifest, files):
    """Put a body together again, with the right lengths."""
    sizes = {run_id: len(file) for run_id, file in files.items()}
    text = json.dumps(manifest | {"scores": sizes}).encode()
    return b"oloproof-push 1 %d\n" % len(text) + text + b"".join(files.values())


def write_project(folder, frames=None, policy=POLICY):
    """Write what `oloproof select` reads. JSON is YAML."""
    files = {}
    for index, (name, frame) in enumerate((frames or candidates()).items()):
        files[name] = f"candidate-{index}.csv"
        frame.write_csv(folder / files[name])
    choice = {"select": {"candidates": files, "objective": CHEAPEST}}
    (folder / "select.yaml").write_text(json.dumps(choice))
    (folder / "release.yaml").write_text(json.dumps(policy))


def judge_of(criterion):
    return pl.when(pl.col("criterion") == criterion).then(pl.lit("a-model"))


def validate_with_simulated_labels(cli, run, frame):
    """Label a sample just as the judge of `solved` did, and sign the judge off."""
    cli("labels", "export", run, "--criterion", "solved", "--sample", 60, "--out", "sample.csv")
    verdicts = frame.filter(criterion="solved").select("case_id", "passed")
    sample = pl.read_csv("sample.csv", infer_schema=False).drop("passed")
    sample.join(verdicts, on="case_id").with_columns(note=pl.lit("PRIVATE NOTE")).write_csv(
        "sample.csv"
    )
    cli("labels", "import", "sample.csv")
    signed = cli("evaluators", "validate", "solved", "--by", "release-team")
    assert signed.exit_code == 0, signed.stderr


def all_stored(database):
    """Return a database as text, with its scores unpacked."""
    tables = contents(database)
    files = [pl.read_parquet(row.parquet).write_csv() for row in tables["scores"]]
    return str(([tuple(row) for rows in tables.values() for row in rows], files))
