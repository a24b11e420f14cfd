import csv
import hashlib
import json
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oloproof import InputError, read_scores, write_scores
from tests.builders import rows_of, run_of

IDS = st.text(st.characters(codec="utf-8"), min_size=1, max_size=6).map(lambda text: f"[{text}]")
SCORES = st.dictionaries(IDS, st.none() | st.floats(-3, 7), min_size=1, max_size=12)


def test_the_id_follows_the_documented_form():
    criteria = [
        {
            "criterion": "m",
            "judge": None,
            "judge_version": None,
            "kind": "pass_fail",
            "rows": 2,
            "scale": [0.0, 1.0],
        }
    ]
    header = json.dumps({"cases": 2, "criteria": criteria, "format": 1}, separators=(",", ":"))
    form = hashlib.sha256(header.encode()).hexdigest().encode()
    form += struct.pack("<2I", 1, 2) + "aé".encode()
    form += struct.pack("<2I", 0, 1) + bytes.fromhex("000000000000f87f") + struct.pack("<d", 1)

    assert run_of([1, None], ids=["é", "a"]).id == f"run_{hashlib.sha256(form).hexdigest()[:32]}"


@given(scores=SCORES, suffix=st.sampled_from([".csv", ".jsonl"]), chance=st.randoms())
def test_order_and_format_make_no_difference(tmp_path, scores, suffix, chance):
    ids = [f"{index}{case}" for index, case in enumerate(scores)]
    rows = rows_of(list(scores.values()), scale=(-3, 7), ids=ids) + rows_of([1, 0], "ok")
    run = read_scores(rows)
    write_scores(run, tmp_path / f"scores{suffix}")
    chance.shuffle(rows)

    assert read_scores(rows).id == read_scores(tmp_path / f"scores{suffix}").id == run.id


def test_every_part_of_the_content_counts():
    base = {"values": [0.5, 1], "scale": (0, 1), "ids": ["a", "bc"]}
    changes = [
        {},
        {"values": [1, 0.5]},
        {"values": [0.5, None]},
        {"values": [0.5], "ids": ["a"]},
        {"ids": ["ab", "c"]},
        {"scale": (0, 2)},
        {"criterion": "n"},
        {"judge": "j"},
        {"judge_version": "j"},
    ]

    assert len({run_of(**base | change).id for change in changes}) == len(changes)


def test_minus_zero_is_zero():
    assert run_of([-0.0], scale=(-0.0, 1)).id == run_of([0.0], scale=(0, 1)).id


@pytest.mark.parametrize("formula", ["=1+1", "+1", "-1+1", "@SUM(A1)"])
def test_an_id_is_never_written_as_a_formula(tmp_path, formula):
    write_scores(run_of([1], ids=[formula]), tmp_path / "out.csv")
    with (tmp_path / "out.csv").open() as file:
        (row,) = csv.DictReader(file)

    assert row["case_id"] == f"\t{formula}"
    assert read_scores(tmp_path / "out.csv").cases.to_list() == [formula]


@pytest.mark.parametrize(
    "held", ["row,case_id,criterion,passed\nr,a,m,yes\n", '{"type": "label", "case_id": "a"}\n']
)
def test_writing_replaces_only_a_scores_file(tmp_path, held):
    path = tmp_path / "out.csv"
    for values in ([0], [1]):
        write_scores(run_of(values), path)
    assert read_scores(path).id == run_of([1]).id

    path.write_text(held)
    with pytest.raises(InputError, match="not a scores file"):
        write_scores(run_of([1]), path)
    assert path.read_text() == held
