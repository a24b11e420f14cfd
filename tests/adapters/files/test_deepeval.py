import runpy
import sys
from importlib.resources import files

import pytest

import oloproof
from oloproof.testing import check_source
from tests.adapters.files.support import MARKER, refusal, values, write_json
from tests.adapters.files.support import deepeval_case as case
from tests.adapters.files.support import deepeval_metric as metric


@pytest.fixture(scope="module")
def real(written_by):
    folder = written_by("deepeval_runs")
    return {path.parent.name: path for path in folder.glob("*/test_run_*.json")} | {
        "latest": folder / "latest.json"
    }


@pytest.fixture
def saved(tmp_path):
    return lambda *cases, **run: write_json(tmp_path / "run.json", {"testCases": cases, **run})


def read(path, **options):
    return oloproof.read_source("deepeval", results_json=path, **options)


@pytest.mark.parametrize("file", ["named", "latest"])
def test_a_run_saved_by_deepeval_gives_the_scripted_scores(real, file):
    run = check_source("deepeval", private=[MARKER], results_json=real[file])

    unscored = {"raises": None, "nan": None}
    scores = {"good": 0.9, "poor": 0.25, "zero": 0, "skipped": 1}
    verdicts = {"good": 1, "poor": 0, "zero": 0, "skipped": 1}
    assert values(run, "Helpfulness [Scripted]") == scores | unscored
    assert values(run, "Helpfulness [Scripted]_passed") == verdicts | unscored
    matches = {"good": 1, "poor": 1, "zero": 0, "raises": 0, "nan": 1, "skipped": None}
    assert values(run, "Exact Match") == matches
    assert run.instruments["Helpfulness [Scripted]"].judge == "scripted-judge"


def test_a_conversation_saved_by_deepeval_is_a_case(real):
    assert values(read(real["conversation"]), "Patience") == {"chat": 0.75}


def test_cases_that_deepeval_numbered_need_a_fixed_order(real):
    assert "name=" in refusal("deepeval", results_json=real["unnamed"])
    run = read(real["unnamed"], fixed_order=True)
    assert values(run, "Helpfulness [Scripted]") == {"test_case_0": 0.9, "test_case_1": 0.25}


def test_the_recipe_writes_the_scores_file_and_no_content(real, tmp_path, monkeypatch):
    recipe = files("oloproof") / "examples/second-opinion/recipes/deepeval_results.py"
    out = tmp_path / "scores.csv"
    monkeypatch.setattr(sys, "argv", ["recipe", str(real["named"]), str(out)])

    runpy.run_path(str(recipe), run_name="__main__")

    assert oloproof.read_scores(out).id == read(real["named"]).id
    assert MARKER not in out.read_text()


@pytest.mark.parametrize(
    "name", ["conversational_test_case_3", "test_bot[test_case0]", "test_bot[small-golden12]"]
)
def test_a_position_is_known_however_it_is_spelt(saved, name):
    assert "--fixed-order" in refusal("deepeval", results_json=saved(case(name, metric(1))))


@pytest.mark.parametrize("name", ["test_refund", "test_bot[refund-7]", "test_case_of_fraud"])
def test_the_name_of_a_pytest_test_is_an_id(saved, name):
    assert values(read(saved(case(name, metric(1)))), "Bias") == {name: 1}


@pytest.mark.parametrize(
    "cases",
    [
        [case("a", metric(1)), case("a", metric(0))],
        [case("a", metric(1)), case("a")],
        [case("a", metric(1), metric(0))],
    ],
    ids=["case", "unscored case", "metric"],
)
def test_a_name_used_twice_is_refused(saved, cases):
    assert '"a"' in refusal("deepeval", results_json=saved(*cases))


def test_three_repeats_of_ten_cases_are_ten_cases_on_request(saved):
    path = saved(*(case(f"q{n}", metric(score)) for score in (0, 0.5, 1) for n in range(10)))

    run = read(path, repeats="mean")

    assert values(run, "Bias") == {f"q{n}": 0.5 for n in range(10)}
    assert values(run, "Bias_passed")["q0"] == pytest.approx(2 / 3)


def test_an_error_is_missing_even_beside_a_score(saved):
    run = read(saved(case("a", metric(0, error=MARKER)), case("b", metric(1))))

    assert values(run, "Bias") == values(run, "Bias_passed") == {"a": None, "b": 1}


def test_a_metric_that_always_raised_is_still_reported(saved):
    run = read(saved(case("a", metric(None, error=MARKER))))

    assert values(run, "Bias") == values(run, "Bias_passed") == {"a": None}


def test_no_threshold_means_no_verdict(saved):
    assert list(read(saved(case("a", metric(0.4, threshold=None)))).instruments) == ["Bias"]


@pytest.mark.parametrize("score", [0.1, 0.9])
def test_runs_from_either_side_of_a_flip_in_direction_are_never_compared(saved, score):
    old = read(saved(case("a", metric(score, success=score <= 0.5))))
    new = read(saved(case("a", metric(score, success=score >= 0.5))))

    assert old.instruments["Bias"].lower_is_better
    assert not new.instruments["Bias"].lower_is_better
    assert "Lower is better" in " ".join(old.notes)
    with pytest.raises(oloproof.InputError, match="two instruments"):
        oloproof.compare(old, new)


def test_a_lowered_threshold_changes_the_verdicts_evaluator_but_not_the_scores(saved):
    strict, lax = (read(saved(case("a", metric(0.6, threshold=bar)))) for bar in (0.7, 0.5))

    assert strict.instruments["Bias_passed"] != lax.instruments["Bias_passed"]
    assert strict.instruments["Bias"] == lax.instruments["Bias"]


@pytest.mark.parametrize("change", [{"threshold": 0.9}, {"evaluationModel": "other"}])
def test_a_setting_that_changes_within_the_run_is_refused(saved, change):
    path = saved(case("a", metric(1)), case("b", metric(1, **change)))

    assert "Bias" in refusal("deepeval", results_json=path)


def test_a_custom_metric_that_leaves_0_to_1_needs_a_scale(saved):
    path = saved(case("a", metric(7)))

    assert "--scale" in refusal("deepeval", results_json=path)
    assert read(path, scale=(0, 10)).instruments["Bias"].scale == (0, 10)


def test_metrics_on_spans_are_left_out_and_said_to_be(saved):
    trace = {"llmSpans": [{"metricsData": [metric(0, name="Span")]}]}

    run = read(saved(case("a", metric(1), trace=trace), traceMetricsScores={"llm": {}}))

    assert list(run.instruments) == ["Bias", "Bias_passed"]
    assert "spans" in " ".join(run.notes)


def test_fewer_cases_than_the_run_counts_are_refused(saved):
    path = saved(case("a", metric(1)), testPassed=1, testFailed=2)

    assert "counts 3 test cases but holds 1" in refusal("deepeval", results_json=path)


def test_another_file_is_refused(tmp_path):
    path = write_json(tmp_path / "link.json", {"testRunLink": MARKER})

    assert "no test case" in refusal("deepeval", results_json=path)
