import pytest

from oloproof import InputError, compare, read_scores
from tests.builders import run_of, upload

HEADER = "case_id,criterion,score,passed,score_min,score_max,judge,judge_version\n"
GOOD = "a,m,0.5,,0,1,j,1\n"


def refusal(text):
    with pytest.raises(InputError) as caught:
        read_scores(upload(text))
    return str(caught.value)


@pytest.mark.parametrize(
    ("row", "words"),
    [
        (GOOD, "already has"),
        (" a ,m,,,,,,\n", "on line 2"),
        ("b,m,1.01,,0,1,j,1\n", "outside the scale 0..1"),
        ("b,m,1.0000000000000002,,0,1,j,1\n", ", 1.0000000000000002, is outside"),
        ('"b,m,0,,0,1,j,1\nc",m,1,,0,1,j,1\n', "whole rows into one cell"),
        ("b,m,-0.01,,0,1,j,1\n", "outside the scale"),
        ("b,m,9.2e124,,0,1,j,1\n", "outside the scale"),
        ("b,m,inf,,0,1,j,1\n", "outside the scale"),
        ("b,m,1e999,,0,1,j,1\n", "outside the scale"),
        ("b,m,85%,,0,1,j,1\n", "not a number"),
        ("b,m,0.5,,,,j,1\n", "no score_min"),
        ("b,n,0.5,,,,,\n", "no scale"),
        ("b,n,0.5,,0,,,\n", "no scale"),
        ("b,n,1,,1,1,,\n", "score_min must be below"),
        ("b,n,1,,0,inf,,\n", "both finite"),
        ("b,n,1,true,0,1,,\n", "both score and passed"),
        ("b,n,,perhaps,,,,\n", "not a verdict"),
        ("b,m,,true,,,j,1\n", "a score on line 2 and a verdict on line 3"),
        ("b,m,0.5,,0,5,j,1\n", "score_max 1 on line 2"),
        ("b,m,,,0,5,,\n", "score_max 1 on line 2"),
        ("b,m,0.5,,0,1,k,1\n", 'judge "j" on line 2'),
        ("b,m,0.5,,0,1,,1\n", "no judge here"),
        ("b,m,0.5,,0,1,j,2\n", 'judge_version "1" on line 2'),
        (",m,0.5,,0,1,j,1\n", "case_id is empty"),
        ("b,,0.5,,0,1,j,1\n", "criterion is empty"),
        ("b" * 1025 + ",m,0.5,,0,1,j,1\n", "1,024 characters"),
        ("b,m,0.5,,0,1,j,1,more\n", "no column name"),
        ("b,m,0.5,,0,1,j,1,more,and more\n", "no column name"),
        ('"b,m,0.5,,0,1,j,1\nc,m,0.5,,0,1,j,1\n', "quote mark"),
    ],
    ids=lambda text: text[:24],
)
def test_a_bad_row_is_refused_with_its_line(row, words):
    message = refusal(HEADER + GOOD + row)

    assert message.startswith("scores.csv, line 3: ")
    assert words in message


def test_lines_are_counted_as_an_editor_does():
    text = f'A title\n\n{HEADER}"two\nlines",m,0.5,,0,1,j,1\n\nb,m,7,,0,1,j,1\n'

    assert "line 7: " in refusal(text)


def test_ten_faults_are_shown_and_the_rest_counted():
    lines = refusal(HEADER + "".join(f"c{i},m,2,,0,1,,\n" for i in range(25))).splitlines()

    assert [line.split(":")[0] for line in lines[:10]] == [
        f"scores.csv, line {n}" for n in range(2, 12)
    ]
    assert lines[10:] == ["… and 15 more faults."]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("case_id,question,answer\n1,SECRET,SECRET\n", '"question", "answer"'),
        ('{"case_id": 1, "criterion": "m", "answer": "SECRET"}', '"answer"'),
        ('{"case_id": 1, "criterion": "m"}\n' * 500 + '{"case_id": 2, "x": "SECRET"}', "line 501"),
        ("SECRET,SECRET\nSECRET,SECRET\n", "no known column"),
        ("SECRET,SECRET,SECRET\nSECRET,score,SECRET\n", "no known column"),
        ('{"SECRET": 1}', "no known column"),
        ("case_id,criterion,score\na,m,SECRET\n", "not a number"),
        ("case_id,criterion,passed\na,m,SECRET\n", "not a verdict"),
        ('{"case_id": 1, "criterion": "m", "score": {"why": "SECRET"}}', "list or an object"),
        ('{"case_id": "SECRET', "not a JSON object"),
        ('[{"case_id": "SECRET"}]', "no outer list"),
    ],
    ids=lambda text: text[:24],
)
def test_content_is_refused_and_never_echoed(text, words):
    message = refusal(text)

    assert words in message
    assert "SECRET" not in message


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEADER, "no rows"),
        (HEADER + ",,,\n\n", "no rows"),
        ("", "no known column"),
        ("case_id,passed\na,true\n", "no criterion column"),
        ("case_id,criterion,score,Score\n", '"score" is there twice'),
        ('{"case_id": 1, "criterion": "m", "passed": false, "passed": true}', "there twice"),
        (GOOD + HEADER + "b" + GOOD, "line 1: this looks like data"),
        (f"{HEADER}{GOOD}é,m,1,,0,1,j,1\n".encode("cp1252"), "line 3: this is not UTF-8"),
        (HEADER + "".join(f"a,m{i},,true\n" for i in range(10_001)), "limit of 10,000"),
    ],
    ids=lambda text: repr(text[:24]),
)
def test_a_bad_file_is_refused(text, words):
    assert words in refusal(text)


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(2**31 + 1)

    with pytest.raises(InputError, match="limit of 2,048 MiB"):
        read_scores(tmp_path / "huge.csv")


@pytest.mark.parametrize(
    "change",
    [{"scale": None}, {"scale": (0, 5)}, {"judge": "k"}, {"judge": None}, {"judge_version": "2"}],
)
def test_two_instruments_are_never_compared(change):
    same = {"scale": (0, 1), "judge": "j", "judge_version": "1"}

    with pytest.raises(InputError, match="two instruments"):
        compare(run_of([1, 0], **same), run_of([1, 1], **same | change))


def test_a_run_with_no_scores_need_not_repeat_scale_and_judge():
    (metric,) = compare(run_of([2, 3], scale=(1, 5), judge="j"), run_of([None, None])).metrics

    assert (metric.n, metric.missing, metric.scale) == (0, 2, (1, 5))
