"""The JSON reader that the adapters share, against the standard library's."""

import io
import json
import tracemalloc
from typing import Any

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import Struct

from oloproof import InputError, JsonReader, open_input
from oloproof.sourcing import json_files

AWKWARD = st.text('"\\[]{},: \nNaé\ud83d', max_size=8)
VALUES = st.recursive(
    st.none() | st.integers() | st.just(float("inf")) | AWKWARD,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(AWKWARD, inner, max_size=3),
    max_leaves=8,
)


class Item(Struct):
    score: float


class Items(Struct):
    items: list[Item] = []


def pieces(text, shape=Items, depth=2):
    return JsonReader(shape, "run.json", "a run").pieces(io.BytesIO(text), depth)


def merged(whole, piece):
    if isinstance(whole, list):
        return whole + piece
    return whole | {key: merged(whole[key], v) if key in whole else v for key, v in piece.items()}


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    document=st.dictionaries(AWKWARD, st.dictionaries(AWKWARD, st.lists(VALUES)) | VALUES),
    window=st.integers(1, 60),
    depth=st.integers(0, 4),
    indent=st.sampled_from([None, 2]),
)
def test_the_pieces_add_up_to_the_document_wherever_the_cuts_fall(document, window, depth, indent):
    whole = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_files, "WINDOW", window)
        for piece in pieces(json.dumps(document, indent=indent).encode(), dict[str, Any], depth):
            whole = merged(whole, piece)

    assert whole == document


def test_memory_does_not_grow_with_the_file():
    text = json.dumps({"items": [{"score": 1, "answer": "word " * 2000}] * 4000}).encode()
    list(pieces(text[: text.index(b"}", 2**20)] + b"}]}"))  # Imports are not to be counted.

    tracemalloc.start()
    count = sum(len(piece.items) for piece in pieces(text))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert count == 4000
    assert peak < len(text) / 5


def test_a_fault_is_placed_on_its_line_however_many_pieces_came_before(monkeypatch):
    monkeypatch.setattr(json_files, "WINDOW", 64)
    lines = json.dumps({"items": [{"score": n} for n in range(50)]}, indent=2).split("\n")
    lines[120] = "CONTENT"

    with pytest.raises(InputError, match="from line 121: the JSON is malformed"):
        list(pieces("\n".join(lines).encode()))


def test_a_file_cut_at_any_byte_is_refused(monkeypatch):
    monkeypatch.setattr(json_files, "WINDOW", 16)
    text = json.dumps({"items": [{"score": n} for n in range(6)]}).encode()

    for end in range(len(text)):
        with pytest.raises(InputError, match="cut short"):
            list(pieces(text[:end]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b'{"items": [{"score": "CONTENT"}]}', "got `str` - at `$.items[].score`"),
        (b'{"a": ' + b"[" * 10**6, "nested too deeply"),
        (b'{"a": ' + b"[" * 10**5 + b"]" * 10**5 + b"}", "nested too deeply"),
        (b'{"items": [{"score": ' + b"9" * 10**4 + b"}]}", "endless number"),
        (b"CONTENT \xff", "not UTF-8"),
    ],
    ids=["type", "long nest", "short nest", "number", "encoding"],
)
def test_a_refusal_names_its_cause_and_quotes_nothing(text, cause):
    with pytest.raises(InputError) as caught:
        list(pieces(text))

    assert cause in str(caught.value)
    assert "CONTENT" not in str(caught.value)


def test_one_record_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(json_files, "LARGEST_RECORD", 2**20)
    record = json.dumps({"score": 1, "answer": "x" * 2**21}).encode()

    with pytest.raises(InputError, match="limit of 1 MiB"):
        list(pieces(b'{"items": [' + record + b"]}"))
    with pytest.raises(InputError, match="line 2: one record is over"):
        list(JsonReader(Item, "run.jsonl", "a run").lines(io.BytesIO(b"{}\n" + record)))


def test_lines_may_have_a_byte_order_mark_carriage_returns_and_blanks():
    reader = JsonReader(Item, "run.jsonl", "a run")
    stream = io.BytesIO(b'\xef\xbb\xbf{"score": 1}\r\n\r\n{"score": 2}')

    rows = [(line, reader.decode(text, line).score) for line, text in reader.lines(stream)]

    assert rows == [(1, 1), (3, 2)]


@pytest.mark.parametrize("name", ["absent.json", "."])
def test_a_path_that_is_no_file_is_bad_input(tmp_path, name):
    with pytest.raises(InputError, match="cannot be read"), open_input(tmp_path / name):
        pass
