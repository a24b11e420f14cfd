"""Files as people, spreadsheets and libraries save them give the run that a clean file gives."""

import json

import pandas as pd
import polars as pl
import pytest

from oloproof import InputError, read_scores
from tests.builders import upload

CLEAN = """case_id,criterion,score,passed,score_min,score_max
007,tone,0.25,,0,1.5
é,tone,,,0,1.5
NA,tone,1.5,,0,1.5
007,ok,,true,,
é,ok,,false,,
"""
ROWS = [
    {"case_id": "007", "criterion": "tone", "score": 0.25, "score_min": 0, "score_max": 1.5},
    {"case_id": "é", "criterion": "tone", "score": None},
    {"case_id": "NA", "criterion": "tone", "score": 1.5, "score_min": 0, "score_max": 1.5},
    {"case_id": "007", "criterion": "ok", "passed": True},
    {"case_id": "é", "criterion": "ok", "passed": False},
]
HEADER, BODY = CLEAN.split("\n", 1)
JSON_LINES = "".join(json.dumps(row) + "\n" for row in ROWS)
EXPECTED = [
    ("ok", "007", 1.0),
    ("ok", "é", 0.0),
    ("tone", "007", 0.25),
    ("tone", "NA", 1.5),
    ("tone", "é", None),
]

FORMS = {
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": CLEAN.replace(",", "\t").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "title": "Nightly eval, 5 January,,,,\n\n" + CLEAN,
    "title that is a column's name": "Score\n" + CLEAN,
    "separator hint": "sep=;\n" + CLEAN.replace(",", ";"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n\n,,,,,\n  \n"),
    "upper-case header": f"{HEADER.upper()}\n{BODY}",
    "spaced header": f"{HEADER.replace('_', ' ').title()}\n{BODY}",
    "spaces after commas": CLEAN.replace(",", ", "),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators on rows": f"{HEADER}\n{BODY.replace(chr(10), ',' + chr(10))}",
    "all quoted": "".join('"' + '","'.join(r.split(",")) + '"\n' for r in CLEAN.splitlines()),
    "decomposed accent": CLEAN.replace("é", "e\u0301"),
    "other words": CLEAN.replace("true", "PASS").replace("false", "No").replace("e,,,", "e,N/A,,"),
    "ones and noughts": CLEAN.replace("true", "1").replace("false", "0").replace("e,,,", "e,NaN,,"),
    "JSON Lines": JSON_LINES,
    "JSON with mark, CRLF and blanks": "\ufeff" + JSON_LINES.replace("\n", "\r\n\r\n"),
    "JSON with NaN": JSON_LINES.replace("null", "NaN"),
    "JSON with upper-case keys": JSON_LINES.replace('"case_id"', '"CASE_ID"'),
    "JSON with quoted numbers": JSON_LINES.replace("0.25", '"0.25"').replace("true", '"yes"'),
    "JSON with sorted keys": "\n".join(json.dumps(row, sort_keys=True) for row in ROWS),
}


def test_a_clean_file_gives_its_values():
    assert read_scores(upload(CLEAN)).table.rows() == EXPECTED


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_run(form):
    assert read_scores(upload(FORMS[form])).id == read_scores(upload(CLEAN)).id


@pytest.mark.parametrize("form", ["tabs", "title", "upper-case header", "byte-order mark"])
def test_an_extra_column_is_still_refused(form):
    separator = "\t" if form == "tabs" else ","
    text = FORMS[form].replace("max\n", f"max{separator}answer\n")
    with pytest.raises(InputError, match='unknown column "answer"'):
        read_scores(upload(text.replace("MAX\n", "MAX,answer\n")))


@pytest.mark.parametrize("make", [list, iter, pd.DataFrame, pl.DataFrame])
def test_python_values_give_the_same_run(make):
    assert read_scores(make(ROWS)).id == read_scores(upload(CLEAN)).id


def test_ids_that_look_like_numbers_or_nothing_are_distinct_cases():
    ids = ["1", "01", "1.0", "NA", "null"]
    text = "case_id,criterion,passed\n" + "".join(f"{case},m,true\n" for case in ids)

    assert read_scores(upload(text)).cases.to_list() == sorted(ids)


def test_json_ids_keep_their_spelling():
    ids = ["1", '"01"', "1.0", "1e5", "12345678901234567890123"]
    text = "".join(f'{{"case_id": {case}, "criterion": "m", "passed": true}}\n' for case in ids)

    assert read_scores(upload(text)).cases.to_list() == sorted(case.strip('"') for case in ids)


@pytest.mark.parametrize(
    "rows",
    [
        'a,m,"1,234",0,5000\n',
        "a;m;1.850;0;5000\nb;m;950;0;5000\n",
        "a\tm\t1.850\t0\t5.000\n",
        "a;m;1.234;0;5000\nb;m;0,5;0;5000\n",
        "a\tm\t1,234\t0\t5000\nb\tm\t0.5\t0\t5000\n",
    ],
)
def test_a_mark_that_could_be_for_thousands_is_not_guessed(rows):
    header = "case_id,criterion,score,score_min,score_max\n".replace(",", rows[1])

    with pytest.raises(InputError, match=r"line 2: score .* decimals or for thousands"):
        read_scores(upload(header + rows))


@pytest.mark.parametrize(
    "rows",
    [
        "a;m;1,125;0;5000\n",
        "a;m;1.125;0;5\n",
        "a;m;1.125;0;5000\nb;m;0.5;0;5000\n",
        'a,m,"1,125",0,5000\nb,m,"0,5",0,5000\n',
    ],
)
def test_a_mark_that_the_file_shows_to_be_decimal_is_read(rows):
    header = "case_id,criterion,score,score_min,score_max\n".replace(",", rows[1])

    assert read_scores(upload(header + rows)).table["value"][0] == 1.125


def test_a_named_pandas_index_is_a_column():
    assert read_scores(pd.DataFrame(ROWS).set_index("case_id")).table.rows() == EXPECTED
