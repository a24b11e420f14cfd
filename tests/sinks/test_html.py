import re
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import oloproof
from oloproof.testing import check_sink
from oloproof_html.report import report_page
from tests.builders import paired, policy_of, rows_of, run_of, write

MEGABYTE = 1_000_000
OBJECTIVE = {"metric": "m", "direction": "maximize"}


def text_of(page):
    return " ".join(re.sub(r"<style>.*</style>|<[^>]+>", " ", page, flags=re.S).split())


def percentages(page, shape, *attributes):
    (tag, *_) = re.findall(rf'<\w+ class="{shape}"[^>]*>', page)
    return [float(re.search(rf' {name}="([\d.]+)%"', tag)[1]) for name in attributes]


def test_it_conforms(tmp_path):
    check_sink("html", path=tmp_path / "report.html")


def test_a_comparison_gives_the_answer_and_then_the_evidence(cli):
    write("before.csv", rows_of([0] * 21 + [1] * 129, judge="a-judge"))
    write("after.csv", rows_of([1] * 21 + [0] * 13 + [1] * 116, judge="a-judge"))
    write("p.yaml", str(policy_of({"kind": "superiority", "id": "better"})))

    sides = ("before.csv", "after.csv")
    result = cli("scores", "import", *sides, "--policy", "p.yaml", "--html", "report.html")

    assert result.exit_code == 3
    text = text_of(Path("report.html").read_text(encoding="utf-8"))
    expected = [
        "Blocked: better is not established.",
        "taken on trust",
        "+5.3 points [-3.0, +13.7]",
        "c21 ↓ down pass → fail",
        "c0 ↑ up fail → pass",
        "judged by a-judge",
    ]
    assert sorted(expected, key=text.index) == expected


@pytest.mark.parametrize(
    ("rule", "zone"),
    [
        ({"kind": "superiority"}, (0, None)),
        ({"kind": "superiority", "direction": "minimize"}, (None, 0)),
        ({"kind": "non_inferiority", "margin": 0.05}, (-0.05, None)),
        ({"kind": "equivalence", "margin": 0.1}, (-0.1, 0.1)),
    ],
)
def test_the_zone_is_drawn_to_the_scale_of_the_interval(rule, zone):
    page = report_page(oloproof.compare(*paired(21, 13, 116), policy_of(rule)), {})

    left, right = percentages(page, "interval", "x1", "x2")
    start, width = percentages(page, "zone", "x", "width")
    lower, upper = -0.029676, 0.136336
    expected = [
        end if bar is None else left + (bar - lower) / (upper - lower) * (right - left)
        for bar, end in zip(zone, (0, 100), strict=True)
    ]
    assert [start, start + width] == pytest.approx(expected, abs=0.03)


def test_a_selection_sets_the_objective_against_each_rule_and_names_no_case():
    def candidate(passes, cost):
        verdicts = [1] * passes + [0] * (200 - passes)
        ids = [f"private-{n}" for n in range(200)]
        return rows_of(verdicts, ids=ids) + rows_of([cost] * 200, "cost", (0, 10), ids)

    runs = {"dear": candidate(200, 9), "fair": candidate(195, 5), "cheap": candidate(100, 1)}
    policy = policy_of({"min": 0.9}, {"max_failures": 5})
    page = report_page(
        oloproof.select(runs, {"metric": "cost", "direction": "minimize"}, policy), {}
    )

    text = text_of(page)
    assert "fair is selected, and its lead over dear is established." in text
    assert "no change ✓ dear -4.000" in text
    assert "at least 90% ✗ cheap 1.000 ✓ fair 5.000 ✓ dear 9.000" in text
    assert "✗ cheap 1.000 ruled out ✓ fair 5.000 established" in text
    assert "private" not in page


def test_a_selection_which_may_be_made_public_does_not_name_the_signer(tmp_path):
    run = run_of([1, 0] * 30, judge="a-judge")
    work = oloproof.Labelling(tmp_path / ".oloproof")
    work.store.add([run])
    work.import_labels([{"case_id": f"c{n}", "passed": n % 2 == 0} for n in range(60)], run, "m")
    work.validate("m", by="release-team")
    policy = policy_of({"min": 0.1}, require_validated_evaluators=True)

    report = report_page(oloproof.check(run, policy, labels=work.labels), {})
    selection = report_page(oloproof.select({"a": run}, OBJECTIVE, policy, labels=work.labels), {})

    assert "validated by release-team" in report
    assert "✓ validated" in text_of(selection)
    assert "release-team" not in selection


def test_rules_with_nothing_to_draw_give_their_reason():
    rows = rows_of([1, 1, 0]) + rows_of([None] * 3, "unscored")
    policy = policy_of({"max_failures": 0}, {"min": 0.5, "metric": "unscored"})

    for record in (oloproof.check(rows, policy), oloproof.select({"a": rows}, OBJECTIVE, policy)):
        page = report_page(record, {})

        assert "This speaks of these cases only." in page
        assert "No case has a score, so there is no interval." in page
        assert 'class="zone"' not in page


def test_hashed_ids_stay_out_and_its_commands_still_find_the_runs(cli):
    ids = [f"private-{n}" for n in range(40)]
    write("before.csv", rows_of([1] * 40, ids=ids))
    write("after.csv", rows_of([0] * 40, ids=ids))
    write("POLICY", str(policy_of({"kind": "superiority"})))
    write("egress.yaml", "case_ids: hashed")

    cli("scores", "import", "before.csv", "after.csv", "--policy", "POLICY", "--html", "r.html")

    page = Path("r.html").read_text(encoding="utf-8")
    assert "private" not in page
    assert "private-0" in cli(*re.search("<code>oloproof (.*?)<", page)[1].split()).stdout


def test_a_million_cases_fit_in_a_megabyte():
    cases = pl.DataFrame({"case_id": pl.int_range(10**6, eager=True).cast(str), "criterion": "m"})
    passed = np.random.default_rng(0).random((2, 10**6)) < 0.5
    report = oloproof.compare(*(cases.with_columns(passed=verdicts) for verdicts in passed))

    page = report_page(report, {})

    assert "1,000,000 paired" in page
    assert len(page.encode()) < MEGABYTE


@pytest.mark.parametrize("stem", ["metric", '"' * 1000], ids=["short names", "longest names"])
def test_ten_thousand_criteria_fit_in_a_megabyte_and_the_failure_is_kept(stem):
    one = oloproof.compare(*paired(40, 5, 5), policy_of({"kind": "superiority"}))
    names = [f"{stem}{n}" for n in range(10_000)]

    def repeated(rows, *fields):
        return [r.model_copy(update=dict.fromkeys(fields, name)) for name in names for r in rows]

    failure = one.decisions[0].model_copy(update={"rule": "the-last", "state": "FAIL"})
    report = one.model_copy(
        update={
            "metrics": repeated(one.metrics, "metric"),
            "changes": repeated(one.changes[:2], "metric", "case_id"),
            "evaluators": repeated(one.evaluators, "criterion"),
            "decisions": [*repeated(one.decisions, "metric", "rule"), failure],
        }
    )

    page = report_page(report, {})

    assert len(page.encode()) < MEGABYTE
    assert "the-last ✗ ruled out" in text_of(page)
    assert re.search(r"Not shown here: 9,9\d\d more metrics", page)


def test_a_thousand_candidates_with_the_longest_names_fit_in_a_megabyte():
    run = run_of([1] * 30)
    runs = {'"' * 1000 + str(n): run for n in range(1000)}

    page = report_page(oloproof.select(runs, OBJECTIVE, policy_of({"min": 0.5})), {})

    assert len(page.encode()) < MEGABYTE
    assert "is selected, but its lead is not established" in page
