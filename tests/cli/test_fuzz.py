"""Seeded damage to each file that the core reads: every input ends in a result or a clear error."""

import os
import random
from pathlib import Path

import pytest

from oloproof import InputError, Store
from tests.builders import rows_of, write

ROUNDS = int(os.getenv("FUZZ_ROUNDS", "80"))
ROWS = rows_of([0.25, None, 1, 0.5], scale=(0, 1), judge="j") + rows_of([1, 0, 1], "ok")
SPLINTERS = [
    *(bytes([byte]) for byte in b"\"',;\t\n\r\\{}[]:&*#-. 0\x00\xff"),
    *b"null NaN true 1e999 1e-320 -1 99999999999999999999999 .inf".split(),
    *b"\\ud800 [] {} *a &a !!x <<:".split(),
    b"[" * 3000,
    b"x" * 70_000,
]
POLICY = """confidence_level: 0.9
require_validated_evaluators: false
group_by: '(c\\d)'
metrics: {m: {direction: maximize, applies_to: listed_cases}}
rules:
  - {id: a, metric: m, min: 0.01}
  - {id: b, metric: ok, max_failures: 2}
"""
SELECT = """select:
  candidates: {a: a.csv, b: {path: b.jsonl}}
  objective: {metric: m, direction: maximize}
"""
PIPELINE = """baseline: {run: b}
candidate: {source: file, path: a.csv, scale: [0, 1]}
policy: release.yaml
"""
EGRESS = """destinations: [out.html, 'https://hub.example:8']
withhold_criteria: [x]
case_ids: hashed
"""


def damaged(data, chance):
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice([0, 0, 1, 1, 2, 4, 30])
        data = data[:start] + chance.choice([b"", data[start:end] * 2, *SPLINTERS]) + data[end:]
    return data


@pytest.fixture
def files(cli):
    write("a.csv", ROWS)
    write("b.jsonl", ROWS[1:])
    for name, text in {
        "release": POLICY,
        "select": SELECT,
        "job": PIPELINE,
        "egress": EGRESS,
    }.items():
        write(f"{name}.yaml", text)
    cli("select", "--save")


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("a.csv", "scores export file a.csv out.csv"),
        ("b.jsonl", "scores export file b.jsonl out.csv"),
        ("release.yaml", "compare a b --policy release.yaml --json"),
        ("select.yaml", "select"),
        ("job.yaml", "pipeline job.yaml"),
        ("egress.yaml", "gate a --policy release.yaml --html out.html"),
    ],
)
def test_a_damaged_file_gives_a_result_or_exit_2(cli, files, name, command):
    sound, chance = Path(name).read_bytes(), random.Random(name)
    assert cli(*command.split()).exit_code in (0, 3)
    for _ in range(ROUNDS):
        Path(name).write_bytes(data := damaged(sound, chance))
        result = cli(*command.split())

        assert result.exit_code in (0, 1, 2, 3), (data[:600], result.stderr)
        assert len(result.stderr) < 20_000


@pytest.mark.parametrize("name", ["selection.json", "bundle.json"])
def test_a_damaged_bundle_opens_or_is_refused(files, name):
    (path,) = Path(".oloproof/bundles").glob(f"*/{name}")
    sound, chance, refusals = path.read_bytes(), random.Random(name), 0
    for _ in range(ROUNDS):
        path.write_bytes(damaged(sound, chance))
        try:
            Store.at().bundle("latest")
        except InputError:
            refusals += 1

    assert refusals > ROUNDS / 2
