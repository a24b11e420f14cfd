"""The sample that goes out, and the file that comes back."""

import json
import random
import shutil
import subprocess
from pathlib import Path

import polars as pl
import pytest
from scipy import stats

import oloproof
from tests.builders import run_of
from tests.judges.desk import LABELS, Desk, damaged, mixed, read_rows, write_rows

AWKWARD_IDS = ["007", "7", "1e5", "=1+1", "3-4", "+1", "@x", "a,b", "a;b", 'say "x"', "é", "TRUE"]


@pytest.fixture
def desk(cli):
    return Desk(cli, mixed(100))


def test_a_sample_has_four_columns_and_no_verdict(desk):
    rows = desk.export()

    assert [list(row) for row in rows] == [["row", "case_id", "criterion", "passed"]] * 60
    assert {row["passed"] for row in rows} == {""}
    assert len({row["case_id"] for row in rows}) == 60
    assert not LABELS.exists()


@pytest.mark.parametrize("balanced", [False, True])
def test_the_order_tells_nothing_of_the_verdicts(cli, balanced):
    places = []
    for cases in range(40, 100):
        run = run_of([False] * 5 + [True] * cases)
        rows = oloproof.Labelling().sample(run, "m", 200, balanced=balanced).rows
        failed = [at for at, row in enumerate(rows) if int(row.case_id[1:]) < 5]
        assert (len(failed), len(rows)) == (5, 35 if balanced else cases + 5)
        places += [(at + 0.5) / len(rows) for at in failed]

    assert stats.kstest(places, "uniform").pvalue > 0.01


def test_export_never_overwrites(desk, cli):
    Path("mine.csv").write_text("an afternoon's work")

    outcome = cli("labels", "export", "latest", "--criterion", "m", "--out", "mine.csv")

    assert (outcome.exit_code, Path("mine.csv").read_text()) == (2, "an afternoon's work")


@pytest.mark.parametrize(
    ("values", "details", "flags", "cause"),
    [
        ([True], {}, ["--criterion", "n"], 'no criterion "n"'),
        ([None], {}, [], "has a score"),
        ([0.5], {"scale": (0, 1)}, ["--balanced"], "is a score"),
        ([True], {}, ["--sample", "0"], "--sample"),
    ],
)
def test_a_sample_that_cannot_be_drawn_is_refused(cli, values, details, flags, cause):
    Desk(cli, values, **details)

    outcome = cli("labels", "export", "latest", "--criterion", "m", "--out", "s.csv", *flags)

    assert (outcome.exit_code, Path("s.csv").exists()) == (2, False)
    assert cause in outcome.stderr


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"passed": "maybe"}, "not a verdict"),
        ({"row": ""}, "not a token"),
        ({"row": "4"}, "not a token"),
        ({"score": "0.5"}, "go in the column passed"),
        ({"labelled_by": "x" * 201}, "over 200"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(desk, cells, cause):
    rows = [{"score": "", "labelled_by": ""} | row for row in desk.filled()]
    rows[3] |= cells

    outcome = desk.give(rows)

    assert (outcome.exit_code, LABELS.exists()) == (2, False)
    assert ", line 5: " in outcome.stderr
    assert cause in outcome.stderr


def test_a_token_that_names_another_position_is_refused(desk):
    rows = desk.filled()
    rows[3]["row"] = rows[3]["row"].replace("_03", "_40")

    assert "line 5: row names no case" in desk.give(rows).stderr


def test_two_labels_for_one_case_are_refused_with_both_lines(desk):
    outcome = desk.give([*desk.filled(), desk.filled(wrong=[0])[0]])

    assert "line 62: this case has another label on line 2" in outcome.stderr


def test_another_runs_sample_is_refused(desk, cli):
    other = Desk(cli, mixed(101))
    theirs = other.filled()

    assert "line 62: this row is from another sample" in desk.give(desk.filled() + theirs).stderr
    assert "line 2: this sample is from another run" in desk.give(theirs, "--run", desk.run).stderr
    cli("runs", "delete", other.run)
    assert "line 2: this sample is from a run that is not in" in desk.give(theirs).stderr
    assert not LABELS.exists()


def test_labels_from_elsewhere_need_a_run_and_known_cases(desk):
    rows = [{"case_id": "c1", "passed": "yes"}, {"case_id": "c100", "passed": "no"}]

    assert "--run and --criterion" in desk.give(rows).stderr
    outcome = desk.give(rows, "--run", "latest", "--criterion", "m")
    assert "line 3: " in outcome.stderr
    assert 'no case "c100"' in outcome.stderr
    assert not LABELS.exists()


def test_a_sample_that_nobody_filled_in_is_refused(desk):
    assert "no row has a label" in desk.give(desk.export()).stderr


@pytest.mark.parametrize("score", ["6", "inf", "-1e300", "high"])
def test_a_score_off_the_scale_is_refused(cli, score):
    desk = Desk(cli, [1, 2, 5], scale=(1, 5))

    assert ", line 2: score is " in desk.give([desk.export()[0] | {"score": score}]).stderr


def test_notes_never_reach_the_file_that_is_committed(desk):
    desk.give([row | {"note": "SECRET", "labelled_by": "support"} for row in desk.filled()])

    assert "SECRET" not in LABELS.read_text()
    assert LABELS.read_text().count('"by":"support"') == 60


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace(",", "\t").encode("utf-16"),
        lambda text: f"Labels for March\n\n{text.upper()},,,\n".encode(),
        lambda text: pl.read_csv(text.encode()).reverse().write_ndjson().encode(),
        lambda text: pl.read_csv(text.encode()).select("passed", "row").write_csv().encode(),
    ],
)
def test_everyday_forms_of_a_file_give_the_same_labels(desk, cli, resave):
    clean = write_rows(desk.filled(wrong=range(7)))
    cli("labels", "import", clean)
    Path("resaved.csv").write_bytes(resave(Path(clean).read_text()))

    assert cli("labels", "import", "resaved.csv", "--json").json["unchanged"] == 60


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_sample_filled_in_and_saved_by_libreoffice_imports_whole(cli, tmp_path):
    def convert(name, form, folder):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = ["soffice", profile, "--headless", "--convert-to", form, "--outdir", folder, name]
        subprocess.run(command, check=True, capture_output=True, timeout=120)

    desk = Desk(cli, mixed(len(AWKWARD_IDS)), ids=AWKWARD_IDS)
    cli("labels", "export", "latest", "--criterion", "m", "--out", "s.csv")
    convert("s.csv", "fods", ".")
    sheet = Path("s.fods").read_text()
    for row in read_rows("s.csv"):
        typed = "pass" if desk.values[row["case_id"].strip()] else "fail"
        cell = f'<table:table-cell office:value-type="string"><text:p>{typed}</text:p>'
        empty = sheet.index("<table:table-cell/>", sheet.index(row["row"]))
        rest = sheet[empty:].removeprefix("<table:table-cell/>")
        sheet = f"{sheet[:empty]}{cell}</table:table-cell>{rest}"
    Path("s.fods").write_text(sheet)
    convert("s.fods", "csv", "saved")

    assert cli("labels", "import", "saved/s.csv", "--json").json["added"] == len(AWKWARD_IDS)

    assert "table:formula" not in sheet
    entries = map(json.loads, LABELS.read_text().splitlines())
    labels = {entry["case_id"]: entry["person"] for entry in entries if entry["type"] == "label"}
    assert labels == desk.values


def test_python_does_the_same_without_a_store(cli):
    run, work = run_of(mixed(100), judge="j"), oloproof.Labelling()
    policy = {"rules": [{"id": "r", "metric": "m", "min": 0.2}]}
    rows = work.sample(run, "m").rows

    work.import_labels([{"row": r.row, "passed": int(r.case_id[1:]) < 50} for r in rows], run)
    report = work.validate("m", by="qa")

    assert "was validated by qa" in str(report)
    assert oloproof.check(run, policy, labels=work.labels).exit_code == 0
    assert oloproof.check(run, policy, labels=LABELS).exit_code == 0
    assert oloproof.check(run, policy).exit_code == 3
    assert not Path(".oloproof").exists()


def test_one_label_at_a_time_shows_in_the_sample(desk):
    work = oloproof.Labelling()
    first, second, _ = work.sample(desk.run, "m", 3).rows

    work.record(first.row, True)
    work.record(second.row, True)
    receipt = work.record(second.row, False, by="qa")

    assert (receipt.corrected, receipt.labelled) == (1, 2)
    assert [row.label for row in work.sample(desk.run, "m", 3).rows] == [1, 0, None]


@pytest.mark.parametrize("columns", [("row", "score", "note"), ("case_id", "criterion", "score")])
def test_a_damaged_sample_is_read_or_refused(cli, columns):
    run, work = run_of([1, 2, 3, 4, None], scale=(1, 5), judge="j"), oloproof.Labelling()
    frame = work.sample(run, "m").frame().with_columns(score=2.5, note=pl.lit("a, b"))
    chance, refused = random.Random(0), 0
    for write in (pl.DataFrame.write_csv, pl.DataFrame.write_ndjson) * 75:
        data = damaged(write(frame.select(columns)).encode(), chance)
        try:
            work.import_labels(oloproof.Upload("s", data), run, "m")
        except oloproof.InputError:
            refused += 1

    assert 0 < refused < 150
    assert work.evaluator("m").audits[0].labelled == 5
