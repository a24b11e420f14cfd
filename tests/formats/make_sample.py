"""Has the product write a store, a bundle and a labels file, from simulated scores and labels.

When a format's version rises, add a sample with `python -m tests.formats.make_sample FOLDER`.
Never change one that is committed: it stands for what users have stored.
"""

import csv
import os
import sys
from pathlib import Path

from oloproof.cli.main import run
from tests.builders import rows_of, write

PASSES = {"cheap": 70, "dear": 80}
COSTS = {"cheap": 1.5, "dear": 4.0}
CASES = 100
POLICY = """metrics: {cost: {measured: true}}
rules: [{id: good, metric: ok, min: 0.5}]
"""
SELECTION = """select:
  candidates: {cheap: cheap, dear: dear}
  objective: {metric: cost, direction: minimize}
"""


def rows(name):
    verdicts = [case < PASSES[name] for case in range(CASES)]
    costs = [None] + [COSTS[name]] * (CASES - 1)
    return rows_of(verdicts, "ok", judge="simulated") + rows_of(costs, "cost", (0, 5))


def oloproof(line):
    assert run([*line.split(), "--store", "store"]) == 0


def main():
    inputs = [write(f"{name}.csv", rows(name)) for name in PASSES]
    inputs += [write("release.yaml", POLICY), write("select.yaml", SELECTION), "sample.csv"]
    oloproof("scores import cheap.csv dear.csv --tool simulation")
    oloproof("labels export cheap --criterion ok --sample 60 --out sample.csv")
    with Path("sample.csv").open(encoding="utf-8-sig") as file:
        sample = list(csv.DictReader(file))
    labels = (f"{row['row']},{int(row['case_id'][1:]) < PASSES['cheap']}\n" for row in sample)
    write("sample.csv", "row,passed\n" + "".join(labels))
    oloproof("labels import sample.csv")
    oloproof("evaluators validate ok --by simulation")
    oloproof("compare cheap dear --policy release.yaml")
    oloproof("select --save")
    for name in [*inputs, "store/.gitignore"]:
        Path(name).unlink()


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    main()
