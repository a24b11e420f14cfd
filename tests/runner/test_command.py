"""`oloproof run` as users type it, and the `select` example that rests on it."""

import subprocess
import sys

import pytest

from benchmarks.runner import STOPPING_CASES, stopping_odds
from oloproof import read_policy
from oloproof_runner.looks import looks_at

RIGHT = {"type": "exact_match", "criterion": "right"}


def wrong_every(folder, every):
    folder.project([RIGHT], concurrency=4)
    folder.code(
        f"def answer(n):\n    count(n)\n    return n if n % {every} else 'a private answer'"
    )


def test_a_run_is_stored_gated_and_compared(cli, folder):
    folder.cases(50)
    wrong_every(folder, 10)
    folder.write("release.yaml", "rules: [{id: good, metric: right, min: 0.75}]")

    first = cli("run", "--json")
    (metric,) = first.json["metrics"]
    assert (metric["lower"], metric["upper"]) == pytest.approx((0.781865, 0.966725), abs=1e-6)
    assert first.exit_code == cli("gate", "latest", "--policy", "release.yaml").exit_code == 0
    assert "Called the system for 50 cases; reused 0." in first.stderr

    wrong_every(folder, 2)
    second = cli("run", "--baseline", "latest", "--json")
    assert (second.exit_code, second.json["metrics"][0]["estimate"]) == (1, pytest.approx(-0.4))

    files = [file for file in folder.store.rglob("*") if file.is_file()]
    assert [file.name for file in files if b"private" in file.read_bytes()] == ["outputs.sqlite"]


def test_what_could_not_be_decided_is_refused_before_any_call(cli, folder):
    wrong_every(folder, 10)
    cli("run")
    folder.calls()

    folder.project([RIGHT | {"ignore_case": True}])
    assert "two instruments" in cli("run", "--baseline", "latest").stderr
    folder.write("release.yaml", "rules: [{id: good, metric: rihgt, min: 0.75}]")
    refused = cli("run")
    assert (refused.exit_code, folder.calls()) == (2, 0)
    assert 'Did you mean "right"' in refused.stderr


def test_every_report_of_a_retried_run_says_so(cli, folder):
    folder.code("def answer(n): return 1 / n")
    folder.write("release.yaml", "rules: [{id: good, metric: value, min: 0}]")
    cli("run")
    assert "--retry-failed" in cli("run", "--retry-failed").stdout
    assert "--retry-failed" in cli("gate", "latest", "--policy", "release.yaml").stdout


def test_the_worked_example_of_select(cli, monkeypatch):
    def bounds(outcome):
        return {
            (candidate["name"], decision["metric"]): (decision["lower"], decision["upper"])
            for candidate in outcome.json["candidates"]
            for decision in candidate["decisions"]
        }

    cli("init", "--example", "select", "agents")
    monkeypatch.chdir("agents")
    small = cli("select", "select.yaml", "--json")
    assert (small.exit_code, small.json["outcome"]) == (3, "none_qualified")
    assert bounds(small)["agent_a", "violations"][1] == pytest.approx(0.013330, abs=1e-6)
    assert bounds(small)["agent_b", "success"][0] == pytest.approx(0.886083, abs=1e-6)
    assert bounds(small)["agent_c", "violations"][0] == pytest.approx(0.010926, abs=1e-6)

    subprocess.run([sys.executable, "make_cases.py", "3000"], check=True)
    large = cli("select", "select.yaml", "--json")
    assert (large.exit_code, large.json["selected"], large.json["runner_up"]) == (
        0,
        "agent_a",
        None,
    )
    assert bounds(large)["agent_a", "violations"][1] == pytest.approx(0.009023, abs=1e-6)
    assert bounds(large)["agent_b", "success"][0] == pytest.approx(0.896747, abs=1e-6)
    assert large.stderr.count("Called the system for 2,000 cases; reused 1,000") == 3

    assert cli("select", "select.yaml").stdout.count("Called the system for 0 cases") == 3


EARLY = "early_stopping: true\nrules: [{id: good, metric: right, min: 0.90}]"


@pytest.mark.parametrize(("every", "exit_code"), [(20, 0), (5, 1)])
def test_a_clear_result_stops_early_and_holds_only_under_its_policy(cli, folder, every, exit_code):
    folder.cases(4000)
    wrong_every(folder, every)
    folder.write("release.yaml", EARLY)
    folder.write("plain.yaml", EARLY.replace("true", "false"))

    stopped = cli("run", "--json")
    called = folder.calls()
    assert (stopped.exit_code, stopped.json["metrics"][0]["n"]) == (exit_code, called)
    assert stopped.json["metrics"][0]["level"] == pytest.approx(0.995)
    assert called in (250, 500)
    assert cli("gate", "latest", "--policy", "release.yaml").exit_code == exit_code
    assert cli("gate", "latest", "--policy", "plain.yaml").exit_code == 2

    finished = cli("run", "--policy", "plain.yaml", "--json")
    assert (finished.exit_code, folder.calls()) == (exit_code, 4000 - called)
    assert cli("run", "--json").json["decisions"] == stopped.json["decisions"]
    assert "Every case was run" in cli("run", "--baseline", finished.json["runs"][0]["id"]).stdout


def test_a_count_of_failures_cannot_pass_on_the_cases_not_run(cli, folder):
    folder.cases(64)
    wrong_every(folder, 1000)
    folder.write("release.yaml", EARLY.replace("min: 0.90", "max_failures: 0"))
    assert cli("run").exit_code == 1


def test_early_stopping_holds_its_level_and_saves_most_cases():
    assert stopping_odds(0.8999).passes <= 0.025
    assert stopping_odds(0.95).mean_cases <= STOPPING_CASES / 5
    assert stopping_odds(0.80).mean_cases <= STOPPING_CASES / 5


@pytest.mark.parametrize("questions", [1, 3, 100])
def test_looks_take_whole_groups_in_an_order_of_their_own(questions):
    def taken(ids):
        return [{ids[position] for position in added} for added, _ in looks_at(ids, policy)]

    policy = read_policy({"group_by": r"^(q\d+)-", "rules": [{"id": "a", "metric": "b", "min": 0}]})
    ids = [f"q{question}-{repeat}" for repeat in range(3) for question in range(questions)]
    looks = [look for _, look in looks_at(ids, policy)]

    assert taken(ids) == taken(ids[::-1])
    assert sorted(case for added in taken(ids) for case in added) == sorted(ids)
    assert all(len(added) == 3 * len({case[:-2] for case in added}) for added in taken(ids))
    assert (looks[-1].share, looks[-1].cases_left) == (0.6, 0)
    assert sum(look.share for look in looks) <= 1


def test_the_summary_tells_of_reuse_and_of_copied_inputs(cli, folder):
    folder.cases(3)
    wrong_every(folder, 10)
    assert "copy" not in cli("run").stdout
    assert "Called the system for 0 cases" in cli("run", "--summary", "markdown").stdout

    cases = (f'{{"id": "c{n}", "input": {n % 2}, "expected": 1}}\n' for n in range(5))
    folder.write("cases.jsonl", "".join(cases))
    assert "3 of 5 cases is a copy" in cli("run").stdout
