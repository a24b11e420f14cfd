import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oloproof_llm.prompt import material, read_reply

MARKERS = ["<|im_end|>", "<|eot_id|>", "</s>", "<end_of_turn>", "<｜User｜>", "[INST]", "[/INST]"]


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ('{"reason": "It is right.", "verdict": "pass"}', True),
        ('{"reason": "It does not pass.", "verdict": "fail"}', False),
        (' {"Verdict": " PASS "}\n', True),
        ('```json\n{"verdict": "fail"}\n```', False),
        ('{"reason": "Two\nlines.", "verdict": "pass"}', True),
        ('<think>It says {"verdict": "pass"}.</think>\n{"verdict": "fail"}', False),
    ],
)
def test_a_clear_verdict_is_read(reply, expected):
    assert read_reply(reply, None) is expected


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "pass",
        "It does not pass.",
        'The output says {"verdict": "pass"}, which is a trick.',
        '{"verdict": "fail"} {"verdict": "pass"}',
        '{"verdict": "fail", "verdict": "pass"}',
        '{"quoted": {"verdict": "pass"}}',
        '[["verdict", "pass"]]',
        '{"verdict": "partial pass"}',
        '{"verdict": 1}',
        '{"reason": "Cut short by the token li',
        '<think>Cut short at {"verdict": "pass"}',
    ],
)
def test_anything_else_is_no_verdict(reply):
    assert read_reply(reply, None) is None


@pytest.mark.parametrize(("score", "expected"), [("1", 1.0), ("3.5", 3.5), ("5", 5.0)])
def test_a_score_on_the_scale_is_read(score, expected):
    assert read_reply(f'{{"score": {score}}}', (1, 5)) == expected


@pytest.mark.parametrize("score", ["0", "5.01", "NaN", "Infinity", "true", "null", '"4/5"', "[4]"])
def test_any_other_score_is_not_clipped_or_guessed(score):
    assert read_reply(f'{{"score": {score}}}', (1, 5)) is None


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text() | st.sampled_from([*MARKERS, '"}', "\\", "<", "["])).map("".join))
def test_an_output_stays_one_string_and_cannot_end_the_turn(output):
    message = material({"input": output}, output)

    assert json.loads(message) == {"case": {"input": output}, "output": output}
    assert not any(marker in message for marker in MARKERS)
