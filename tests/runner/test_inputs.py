"""The project file and the dataset, as users save them and as they get them wrong."""

import random
from contextlib import closing, suppress

import pytest

from oloproof import InputError
from oloproof_runner.dataset import Dataset
from oloproof_runner.project import Project
from oloproof_runner.scoring import Grader

JSON_LINES = '{"id": 1, "input": "é", "expected": "a"}\n{"id": "01", "input": "b,\\nc"}\n'
CSV = 'id,input,expected\n1,é,a\n01,"b,\nc",\n'
PROJECT = """\
version: 1
name: agent
dataset: cases.jsonl
system:
  callable: agent:answer
  config: {model: small, stop: [a, 1]}
  concurrency: 8
  timeout_s: 60
evaluators:
  - {type: exact_match, criterion: success, output: answer}
  - {type: measure, criterion: cost, output: cost, scale: [0, 50]}
  - {type: regex, criterion: polite, pattern: "(?i)thanks?"}
  - {type: json_schema, criterion: shape, schema: {type: object, required: [answer]}}
"""


def read_cases(path):
    with closing(Dataset(path)) as dataset:
        return [dataset[position] for position in range(len(dataset.ids))]


def read_project(path):
    project = Project.read(path)
    return [Grader(project, index) for index in range(len(project.evaluators))]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("cases.jsonl", JSON_LINES.encode()),
        ("cases.txt", ("\n" + JSON_LINES.replace("\n", "\r\n\r\n")).encode("utf-8-sig")),
        ("cases.jsonl", JSON_LINES.replace('"id"', '"ID"').encode("utf-16")),
        ("cases.csv", CSV.encode()),
        ("cases.csv", 'ID;Input;Expected\r\n1;é;a\r\n01;"b,\nc";\r\n;;\r\n'.encode("utf-8-sig")),
    ],
)
def test_each_way_of_saving_gives_the_same_cases(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert read_cases(tmp_path / name) == [
        {"id": "1", "input": "é", "expected": "a"},
        {"id": "01", "input": "b,\nc"},
    ]


@pytest.mark.parametrize(
    ("line", "told"),
    [
        ('{"id": " 1 ", "input": 2}', 'case "1" is already on line 1'),
        ('{"id": 1.5, "input": 2}', "this case has no `id`"),
        ('{"id": "x", "question": "secret"}', "this case has no `input`"),
        ('{"id": "x", "input": 1, "input": 2}', "a key is there twice"),
        ('{"id": "x", "input": "secret', "this is not a JSON object"),
        ('{"id": "x", "input": ' + "[" * 200 + "]" * 200 + "}", "this is nested"),
        ('{"id": "' + "x" * 1025 + '", "input": 1}', "the id is over"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_case_is_refused_with_its_line(tmp_path, line, told):
    (tmp_path / "cases.jsonl").write_text(JSON_LINES + line, encoding="utf-8")
    with pytest.raises(InputError, match=f"cases.jsonl, line 3: {told}") as refusal:
        read_cases(tmp_path / "cases.jsonl")
    assert "secret" not in str(refusal.value)


def test_a_footer_in_a_spreadsheet_is_not_taken_for_a_case(tmp_path):
    (tmp_path / "cases.csv").write_text(CSV + "Total,,\n", encoding="utf-8")
    with pytest.raises(InputError, match="line 5: this case has no `input`"):
        read_cases(tmp_path / "cases.csv")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("version: 1", "version: 2", "line 1"),
        ("agent:answer", "agent.py:answer", "line 5.*module:function"),
        ("concurrency: 8", "command: [a]", "line 4.*exactly one of"),
        ("concurrency: 8", "concurency: 8", 'line 7.*Did you mean "concurrency"'),
        ("timeout_s: 60", "timeout_s: 0", "line 8"),
        ("exact_match", "exact", 'line 10.*Did you mean "exact_match"'),
        ("criterion: cost", "criterion: success", "line 11.*twice"),
        (", scale: [0, 50]", "", 'line 11: "scale" is required'),
        ("[0, 50]", "[50, 0]", "line 11.*lowest"),
        ("thanks?", "(", "line 12.*not a regular expression"),
        ("type: object", "type: thing", "line 13: the schema is not valid"),
    ],
)
def test_a_bad_project_is_refused_with_its_line(tmp_path, old, new, told):
    (tmp_path / "agent.yaml").write_text(PROJECT.replace(old, new))
    with pytest.raises(InputError, match=f"agent.yaml, {told}"):
        read_project(tmp_path / "agent.yaml")


PIECES = [
    *b'{ } [ ] " , : ; - \\ \\ud800 \\0 null true 1e999 NaN &a *a !!set << \xff \x00'.split(),
    *(b"\n", b"\r", b"  ", b"9" * 5000, b"[" * 2000),
]


@pytest.mark.parametrize(
    ("name", "text", "read"),
    [
        ("a.yaml", PROJECT, read_project),
        ("a.jsonl", JSON_LINES, read_cases),
        ("a.csv", CSV, read_cases),
    ],
    ids=["project", "jsonl", "csv"],
)
def test_a_mangled_file_is_read_or_refused_and_nothing_else(tmp_path, name, text, read):
    rng = random.Random(5)
    tries, accepted = 300, 0
    for _ in range(tries):
        data = bytearray(text.encode())
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(data))
            data[start : start + rng.choice([0, 1, 2, 6])] = rng.choice(PIECES)
        (tmp_path / name).write_bytes(data)
        with suppress(InputError):
            accepted += bool(read(tmp_path / name))
    assert 0 < accepted < tries
