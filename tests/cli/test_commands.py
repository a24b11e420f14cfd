import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import oloproof
from tests.builders import policy_of, rows_of, write

IMPORT = ("scores", "import", "before.csv", "after.csv")


@pytest.fixture
def example(cli):
    assert cli("init", "--example", "second-opinion", ".").exit_code == 0


@pytest.mark.parametrize(
    ("policy", "reason"),
    [
        ("release.yaml", "evaluator_not_validated"),
        ("statistics-only.yaml", "interval_overlaps_zero"),
    ],
)
def test_the_example_is_blocked_and_its_next_commands_work(cli, example, policy, reason):
    result = cli(*IMPORT, "--policy", policy, "--store", "my store")
    lines = result.stdout.splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("  oloproof ")]

    assert f"  score-went-up  faithfulness  superiority  INSUFFICIENT_EVIDENCE  {reason}" in lines
    assert (result.exit_code, "Gate: BLOCK (exit 3)" in lines) == (3, True)
    assert {cli(*command).exit_code for command in commands} == {0}


def test_python_answers_and_prints_as_the_command_does(cli, example):
    report = oloproof.compare("before.csv", "after.csv", "release.yaml")
    printed = cli(*IMPORT, "--policy", "release.yaml", "--json")

    assert printed.json == report.model_dump(mode="json")
    told = f"There is no labels file at oloproof-labels.jsonl.\n{report}\n"
    assert printed.stderr.replace(" --policy release.yaml", "") == told
    assert report._repr_markdown_().startswith("## Is it real?")
    assert 0.015 < report.metrics[0].estimate < 0.025
    with pytest.raises(ValueError, match="frozen"):
        report.gate.exit_code = 0


def test_a_summary_has_standard_output_to_itself(cli, example):
    result = cli(*IMPORT, "--policy", "statistics-only.yaml", "--summary", "markdown")

    assert result.stdout.startswith("## Is it real?")
    assert result.stdout.count("**not established**") == 2
    assert (result.exit_code, "Decisions" in result.stderr) == (3, True)


def test_without_a_policy_nothing_is_decided(cli, example):
    result = cli(*IMPORT, "--json")

    assert (result.exit_code, result.json["gate"], result.json["decisions"]) == (0, None, [])


@pytest.mark.parametrize(
    "sides",
    [
        ["a.csv", "b.csv"],
        ["--candidate", "b.csv", "--baseline", "a.csv"],
        ["a.csv", "--candidate", "b.csv"],
        ["b.csv", "--baseline", "a.csv"],
    ],
)
def test_the_output_says_which_run_was_which(cli, sides):
    write("a.csv", rows_of([0, 0]))
    write("b.csv", rows_of([1, 0]))
    first, second, metric, *_ = cli("scores", "import", *sides).stdout.splitlines()

    assert first.startswith("Baseline:  a ")
    assert second.startswith("Candidate: b ")
    assert metric.startswith("m: +50.0 points")


def test_stored_runs_are_compared_gated_and_shown(cli):
    files = write("a.csv", rows_of([1] * 60)), write("b.csv", rows_of([0] + [1] * 58 + [None]))
    cli("scores", "import", *files, "--name", "old", "--name", "new")
    write("p.yaml", json.dumps(policy_of({"min": 0.5})))
    write("base.yaml", json.dumps(policy_of({"min": 0.9})))
    gated = cli("gate", "new", "--policy", "p.yaml", "--base-policy", "base.yaml")

    assert "m  c0  pass → fail" in cli("compare", "old", "new", "--changed").stdout
    assert (gated.exit_code, "Lowered since the base policy: rule r0" in gated.stdout) == (0, True)
    failures = cli("runs", "show", "new", "--failures", "--json").json["failures"]
    assert {(row["case_id"], row["value"]) for row in failures} == {("c0", 0), ("c59", None)}


def test_ids_that_do_not_pair_are_shown(cli):
    files = (
        write("a.csv", rows_of([1, 1], ids=["7", "8"])),
        write("b.csv", rows_of([1, 1], ids=["007", "008"])),
    )

    assert 'Only in the candidate: "007", "008"' in cli("scores", "import", *files).stdout


@pytest.mark.parametrize(
    "line",
    [
        "",
        "nonsense",
        "--nonsense",
        "scores",
        "scores import",
        "scores import a.csv a.csv a.csv",
        "scores import absent.csv",
        "scores import .",
        "scores import a.csv --polcy p.yaml",
        "scores import a.csv --policy absent.yaml",
        "scores import a.csv --policy ''",
        "scores import a.csv --name x --name y",
        "scores import a.csv --json --summary markdown",
        "scores import a.csv --scale 1 0",
        "scores import a.csv --from nowhere",
        "scores import a.csv --store .",
        "scores import a.csv --html absent/report.html",
        "scores import a.csv --html a.csv",
        "scores import a.csv --policy p.yaml --policy=p.yaml",
        "scores export",
        "scores export file a.csv a.csv",
        "scores export file a.csv absent/out.csv",
        "compare latest",
        "gate latest",
        "runs delete absent",
        "init",
        "init --example nothing",
    ],
)
def test_bad_usage_exits_2_with_a_message(cli, line):
    write("a.csv", rows_of([1]))
    write("p.yaml", json.dumps(policy_of({"min": 0})))
    result = cli(*shlex.split(line))

    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr.strip()
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("baseline:", "line 2: name a run"),
        ("baseline: absent", "line 2: No stored run"),
        ("baseline: {source: file, pth: a.csv}", 'line 2: unknown option "pth"'),
        ("sinks:\n  - sink: json\n    pth: out.json", 'line 4: unknown key "pth"'),
        ("policy:", "line 2"),
        ("sinks: [{sink: json, path: a.csv}]", "already an input"),
        ("sinks: [{sink: json, path: o}, {sink: markdown, path: ./o}]", "already an input or an"),
        ("polcy: p.yaml", 'Did you mean "policy"?'),
        ("baseline: gone.csv", "job.yaml, line 2: there is no gone.csv"),
    ],
)
def test_a_bad_pipeline_is_refused_before_any_work(cli, lines, words):
    write("a.csv", rows_of([1]))
    result = cli("pipeline", write("job.yaml", f"candidate: a.csv\n{lines}\n"))

    assert (result.exit_code, Path(".oloproof").exists()) == (2, False)
    assert words in result.stderr


@pytest.mark.parametrize("baseline", ["latest", "scores"])
def test_a_retry_cannot_pass_by_comparing_the_candidate_with_itself(cli, baseline):
    cli("scores", "import", write("old/scores.csv", rows_of([1] * 300)))
    write("new/scores.csv", rows_of([0] * 300))
    write("p.yaml", json.dumps(policy_of({"kind": "non_inferiority", "margin": 0.05})))
    write("job.yaml", f"{{baseline: {baseline}, candidate: new/scores.csv, policy: p.yaml}}")
    same = oloproof.read_scores("new/scores.csv").id

    assert [cli("pipeline", "job.yaml").exit_code for _ in range(2)] == [1, 2]
    assert "are the same run" in cli("compare", same, same).stdout


def test_the_failures_shown_follow_the_policys_direction(cli):
    write("a.csv", rows_of([1, 0], ids=["leaked", "clean"]))
    write("p.yaml", json.dumps(policy_of({"max_failures": 0, "direction": "minimize"})))
    advice = cli("scores", "import", "a.csv", "--policy", "p.yaml").stdout.splitlines()[-1]
    shown = cli(*shlex.split(advice)[1:], "--json").json["failures"]

    assert [row["case_id"] for row in shown] == ["leaked"]


def test_a_summary_says_that_repeats_were_averaged(cli):
    write("a.csv", "case_id,criterion,passed\na,m,true\na,m,false\n")
    result = cli("scores", "import", "a.csv", "--repeats", "mean", "--summary", "markdown")

    assert "repeats were averaged" in result.stdout


def test_init_never_overwrites(cli):
    write("demo/release.yaml", "mine")

    assert cli("init", "--example", "second-opinion", "demo").exit_code == 2
    assert [path.read_text() for path in Path("demo").iterdir()] == ["mine"]


def modules_loaded_by(*arguments):
    code = "import sys; from oloproof.cli.main import run; run(sys.argv[1:]); print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code, *arguments], text=True).split())


def test_listing_runs_loads_no_numerical_library(example, cli):
    cli(*IMPORT)
    words = modules_loaded_by("runs", "list")

    assert {"before", "sqlite3"} <= words
    assert not words & {"polars", "numpy"}


def test_the_common_path_imports_nothing_slow(example):
    modules = modules_loaded_by(*IMPORT, "--policy", "release.yaml")

    assert "polars" in modules
    assert not modules & {"scipy", "rich", "jinja2", "pandas", "httpx", "fastapi"}
