"""The labels file is all that a decision needs, and it survives how teams treat a file."""

import json
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import oloproof
from tests.builders import rows_of, write
from tests.judges.desk import LABELS, Desk, damaged, mixed, policy_file, write_rows

CORRECTED = {"metrics": {"m": {"correct_with_labels": True}}}
GROUPED = {"group_by": r"^(q\d+)-"}


@pytest.fixture
def desk(cli):
    """A validated judge, with a skipped case, a late correction and a balanced draw."""
    desk = Desk(cli, mixed(400), ids=[f"q{index // 2}-PRIVATE{index}" for index in range(400)])
    desk.label(wrong=[1, 2], blank=[5])
    desk.label(60, "--balanced")
    desk.validate()
    desk.label(wrong=[1], blank=[5])
    return desk


def answer(outcome):
    return {key: outcome.json[key] for key in ("decisions", "evaluators", "gate")}


@pytest.mark.parametrize("settings", [{}, CORRECTED, GROUPED])
def test_a_fresh_clone_with_no_store_decides_alike(desk, cli, monkeypatch, settings):
    policy = policy_file({"min": 0.3}, **settings)
    here = cli("gate", desk.run, "--policy", policy, "--json")
    Path("clone").mkdir()
    for name in (LABELS, policy, desk.file):
        shutil.copy(name, "clone")
    monkeypatch.chdir("clone")

    assert cli("evaluators", "list", "--json").json["evaluators"][0]["status"] == "validated"
    there = cli("scores", "import", desk.file, "--policy", policy, "--json")

    assert (here.exit_code, answer(there)) == (0, answer(here))


@pytest.mark.parametrize("settings", [{}, CORRECTED, GROUPED])
def test_hashed_ids_leave_the_decision_as_it_was(desk, settings):
    store = oloproof.Store.at()
    run, labels = store.load(desk.run), store.labels()
    report = oloproof.check(run, policy_file({"min": 0.3}, **settings), labels=labels)
    write("egress.yaml", "case_ids: hashed")

    cleared = oloproof.Delivery("json", {"path": "out.json"}).clear(
        oloproof.Dossier(report, (run,), labels)
    )

    sent = oloproof.Labels.read(oloproof.Upload("sent", cleared.labels.text().encode()))
    remade = oloproof.Dossier(cleared.record, cleared.runs, sent).remade().record
    assert "PRIVATE" not in sent.text() + report.evaluators[0].model_dump_json()
    assert desk.run not in sent.text()
    ours, theirs = report.decisions[0], remade.decisions[0]
    assert (theirs.state, theirs.lower) == ("PASS", pytest.approx(ours.lower))
    assert remade.evaluators[0].audits[0].findings == report.evaluators[0].audits[0].findings


def test_it_holds_verdicts_on_labelled_cases_only(desk):
    entries = [json.loads(line) for line in LABELS.read_text().splitlines()]

    assert sum("judge" in entry for entry in entries) == 59 + 60 + 1


def test_about_keeps_the_evidence_against_a_renamed_judge(cli):
    old, new = (Desk(cli, mixed(300), judge_version=version) for version in "12")
    other = Desk(cli, mixed(301), judge="k")
    for labelled in (old, new, other):
        labelled.label()

    kept = oloproof.Labels.read(LABELS).about([new.evaluator]).text()

    assert (old.evaluator in kept, other.evaluator in kept) == (True, False)


def test_order_repeats_and_line_ends_make_no_difference(desk):
    before, text = answer(desk.gate()), oloproof.Labels.read(LABELS).text()
    lines = LABELS.read_text().splitlines() * 2
    random.Random(0).shuffle(lines)

    LABELS.write_bytes("\r\n".join(lines).encode("utf-8-sig"))

    assert answer(desk.gate()) == before
    assert oloproof.Labels.read(LABELS).text() == text
    assert desk.label(100, wrong=[1])["labelled"] == 100


@pytest.mark.parametrize("attributes", ["", f"{LABELS} merge=union"])
def test_two_branches_labels_merge(cli, attributes):
    def git(*words):
        identity = ["-c", "user.name=qa", "-c", "user.email=qa@example.invalid"]
        return subprocess.run(["git", *identity, *words], capture_output=True).returncode

    desk = Desk(cli, mixed(300))
    rows = desk.filled(100)
    write(".gitattributes", attributes)
    desk.give(rows[:20])
    git("init", "-b", "main")
    git("add", str(LABELS), ".gitattributes")
    git("commit", "-m", "start")
    for branch, part in (("ours", rows[20:70]), ("theirs", rows[60:])):
        git("switch", "-c", branch, "main")
        desk.give(part)
        git("commit", "-am", branch)

    assert git("merge", "ours", "--no-edit") == (0 if attributes else 1)

    assert (desk.findings()["size"], desk.findings()["unknown"]) == (100, 0)


def test_writers_side_by_side_lose_nothing(cli):
    desk = Desk(cli, mixed(100))
    shutil.copytree(".oloproof", "second-store")
    rows = desk.export(40)

    def record(index):
        store = "second-store" if index % 2 else None
        oloproof.Labelling(store).record(rows[index]["row"], True)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(record, range(40)))

    assert oloproof.Labelling().evaluator("m").audits[0].labelled == 40


def test_a_kill_while_writing_leaves_the_old_file(desk, cli):
    before, filled = LABELS.read_bytes(), write_rows(desk.filled(100, wrong=[1]))
    script = "import os, oloproof; os.fsync = lambda _: os._exit(9); "

    killed = subprocess.run(
        [sys.executable, "-c", f"{script}oloproof.Labelling().import_labels({filled!r})"]
    )

    assert (killed.returncode, LABELS.read_bytes()) == (9, before)
    assert cli("labels", "import", filled).exit_code == 0
    assert LABELS.read_bytes().startswith(before)


def test_a_correction_stands_even_if_the_clock_is_behind(cli):
    desk = Desk(cli, mixed(100))
    desk.label(50, wrong=range(10))
    LABELS.write_text(LABELS.read_text().replace('"time":"2', '"time":"3'))

    desk.label()

    assert desk.findings()["agreement"]["estimate"] == 1


def test_deleting_a_run_keeps_its_labels(desk, cli):
    assert cli("runs", "delete", desk.run).exit_code == 0

    assert Desk(cli, mixed(100)).is_trusted()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"format":1', '"format":2', "line 1: this has format 2, from a newer Oloproof"),
        ('"type":"label"', '"type":"lab', "line 2: this is not an entry"),
        ('"judge_version":null', '"judge_version":"2"', "line 1: the evaluator's ID"),
        ('"position":0,', '"position":1,', "line 2: this case is not at that position"),
        ('"position":0,', '"position":4000000000,', "line 2: this case is not at that position"),
        ('.0,"sampled"', '.5,"sampled"', "line 2: a value is off"),
        ('"total":400', '"total":4', "line 1: this draw does not fit"),
    ],
)
def test_a_faulty_file_is_refused_untouched(desk, cli, old, new, cause):
    text = LABELS.read_text().replace(old, new, 1)
    LABELS.write_text(text)

    for outcome in (desk.gate(), cli("evaluators", "retire", "m", "--by", "qa")):
        assert outcome.exit_code == 2
        assert cause in outcome.stderr
    assert LABELS.read_text() == text


def test_a_damaged_file_decides_or_is_refused(cli):
    desk = Desk(cli, [None, *mixed(11)])
    desk.label(blank=[3])
    desk.label(60, "--balanced")
    desk.validate()
    run, data = oloproof.read_scores(rows_of([None, *mixed(11)], judge="j")), LABELS.read_bytes()
    policy, chance, refused = oloproof.read_policy(policy_file(**CORRECTED)), random.Random(0), 0
    for _ in range(300):
        lines = [line for line in damaged(data, chance).split(b"\n") if chance.random() > 0.05]
        try:
            str(oloproof.check(run, policy, labels=oloproof.Upload("labels", b"\n".join(lines))))
        except oloproof.InputError:
            refused += 1

    assert 0 < refused < 300


def test_a_blocked_gate_says_where_it_looked_for_labels(cli):
    desk = Desk(cli, mixed(100))
    assert f"no labels file at {LABELS}" in desk.gate().stderr

    desk.label(10)

    assert "no labels file" not in desk.gate().stderr


def test_a_sample_is_not_written_under_a_spreadsheets_name(cli):
    desk = Desk(cli, mixed(100))

    outcome = cli("labels", "export", desk.run, "--criterion", "m", "--out", "sample.xlsx")

    assert (outcome.exit_code, "End the name in .csv" in outcome.stderr) == (2, True)
