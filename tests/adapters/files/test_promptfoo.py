import random

import pytest

import oloproof
from oloproof.testing import check_source
from tests.adapters.files.support import (
    MARKER,
    promptfoo_file,
    refusal,
    values,
    write_json,
    write_lines,
)
from tests.adapters.files.support import promptfoo_row as row

FACTS = {"type": "contains", "value": MARKER, "metric": "Facts"}
TONE = {"type": "llm-rubric", "value": MARKER, "metric": "Tone"}


@pytest.fixture
def saved(tmp_path):
    return lambda *rows, **top: write_json(tmp_path / "results.json", promptfoo_file(rows, **top))


def read(path, **options):
    return oloproof.read_source("promptfoo", results=path, **{"id_key": "id"} | options)


def test_json_and_json_lines_give_one_run_with_no_content(saved, tmp_path):
    rows = [row("a", 1), row("b", 0.25)]

    run = read(saved(*rows))

    assert values(run, "success") == {"a": 1, "b": 0}
    assert values(run, "score") == values(run, "Facts") == {"a": 1, "b": 0.25}
    assert run.instruments["success"].kind == "pass_fail"
    assert read(write_lines(tmp_path / "results.jsonl", rows[::-1])).id == run.id
    check_source("promptfoo", private=[MARKER], results=saved(*rows))


def test_a_test_is_known_by_its_vars_whatever_its_place_or_their_order(saved):
    first = [row("a", 1, test={"vars": {"x": 1, "y": 2}}, testIdx=0), row("b", 0, testIdx=1)]
    second = [row("b", 0, testIdx=0), row("a", 1, test={"vars": {"y": 2, "x": 1}}, testIdx=1)]

    assert read(saved(*first), id_key=None).id == read(saved(*second), id_key=None).id


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([row("a", test={"vars": None})], {}, "stripped"),
        ([row("a"), row("a", assertions=[TONE])], {"repeats": "mean"}, "--id-key"),
        ([row("a"), row("a", test={"vars": {}})], {"id_key": "id"}, 'the ID "a"'),
        ([row("a")], {"id_key": "ticket"}, '"ticket"'),
        ([row("a", test={"metadata": {"id": [MARKER]}})], {"id_key": "id"}, '"id"'),
        ([row("a"), row("a")], {}, "--repeats mean"),
    ],
)
def test_tests_that_cannot_be_told_apart_are_refused(saved, rows, options, cause):
    assert cause in refusal("promptfoo", results=saved(*rows), **options)


def test_several_systems_are_never_averaged(saved):
    address = f"https://user:{MARKER}@llm.example/{MARKER}?key={MARKER}"
    path = saved(row("a", 1), row("a", 0, column=1), row("a", 0.5, column=2, provider=address))

    message = refusal("promptfoo", results=path, repeats="mean")

    assert '--column 2 --provider "https://llm.example"' in message
    assert "--column 1" in refusal("promptfoo", results=path, provider="echo")
    assert "no such column" in refusal("promptfoo", results=path, column=3)
    assert values(read(path, column=1), "score") == {"a": 0}
    assert values(read(path, provider="https://llm.example"), "score") == {"a": 0.5}


def test_one_provider_under_two_labels_is_two_systems(saved):
    hot = row("a", 0) | {"provider": {"id": "echo", "label": "hot"}}
    path = saved(row("a", 1), hot)

    assert "several systems" in refusal("promptfoo", results=path, column=0)
    assert values(read(path, provider="hot"), "score") == {"a": 0}


def test_three_repeats_of_ten_tests_are_ten_cases(saved):
    rows = [row(f"q{n}", score) for n in range(10) for score in (0, 0.5, 1)]

    run = read(saved(*rows[:-1], runtimeOptions={"repeat": 3}))

    assert values(run, "score") == {f"q{n}": 0.5 for n in range(9)} | {"q9": None}
    assert '"q0"' in refusal(
        "promptfoo", results=saved(*rows, runtimeOptions={"repeat": 2}), id_key="id"
    )


def test_a_tests_own_repeat_count_comes_before_the_runs(saved):
    once, thrice = ({"options": {"repeat": count}} for count in (1, 3))
    rows = [row("a", 1, test=once), row("b", 1), row("b", 0), *[row("c", 0.25, test=thrice)] * 3]

    run = read(saved(*rows, runtimeOptions={"repeat": 2}))

    assert values(run, "score") == {"a": 1, "b": 0.5, "c": 0.25}


def test_json_lines_records_repeats_only_by_their_index(tmp_path):
    path = write_lines(tmp_path / "r.jsonl", [row("a", n, repeatIndex=n) for n in (0, 1)])
    assert values(read(path), "score") == {"a": 0.5}

    path = write_lines(tmp_path / "r.jsonl", [row("a", n) for n in (0, 1)])
    assert "--repeats mean" in refusal("promptfoo", results=path)
    assert values(read(path, repeats="mean"), "score") == {"a": 0.5}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"failureReason": 2}, None),
        ({"failureReason": None, "gradingResult": None}, None),
        ({"failureReason": 0, "gradingResult": None}, None),
        ({"failureReason": 1, "gradingResult": None}, 0),
        ({"failureReason": None}, 0),
        ({}, 0),
    ],
)
def test_a_crash_is_missing_and_a_failed_assertion_is_a_fail(saved, fields, expected):
    run = read(saved(row("a", 0, **fields), row("b", 1)))

    for criterion in ("success", "score", "Facts"):
        assert values(run, criterion) == {"a": expected, "b": 1}


@pytest.mark.parametrize(
    "mark",
    [
        {"metadata": {"graderError": True}},
        {"reason": f"Custom function threw error: {MARKER}"},
        {"reason": f"Python code execution failed: {MARKER}"},
    ],
)
def test_a_broken_assertion_spoils_only_the_figures_that_rest_on_it(saved, mark):
    group = {"type": "assert-set", "metric": "Group", "assert": [TONE]}
    graded = row("a", 0, [FACTS, group], namedScores={"Facts": 0, "Tone": 0, "Group": 0, "Own": 0})
    graded["gradingResult"]["componentResults"].append({"assertion": TONE, **mark})

    run = read(saved(graded))

    assert dict(run.table.select("criterion", "value").rows()) == {
        **dict.fromkeys(["success", "score", "Tone", "Group", "Own"]),
        "Facts": 0,
    }


def test_a_scoring_function_that_raised_spoils_only_the_tests_own_figures(saved):
    graded = row("a", 0)
    graded["gradingResult"]["reason"] = f"Scoring function error: {MARKER}"

    scores = dict(read(saved(graded)).table.select("criterion", "value").rows())

    assert scores == {"success": None, "score": None, "Facts": 0}


def test_a_test_has_a_row_only_under_its_own_metrics_unless_it_went_wrong(saved):
    unscored = row("unscored", 1, [TONE], namedScores={})
    crashed = row("crashed", 0, [FACTS], failureReason=2)

    run = read(saved(row("facts", 1, [FACTS]), row("tone", 1, [TONE]), unscored, crashed))

    assert values(run, "Tone") == {"tone": 1, "unscored": None, "crashed": None}
    assert values(run, "Facts") == {"facts": 1, "crashed": None}


@pytest.mark.parametrize("second", [{"failureReason": 2}, {}])
def test_a_repeat_that_lacks_a_scripts_own_score_leaves_it_missing(saved, second):
    path = saved(row("a", 1, namedScores={"Own": 1}), row("a", 1, **second))

    assert values(read(path, repeats="mean"), "Own") == {"a": None}


def test_the_evaluator_does_not_depend_on_the_order_of_the_rows(saved):
    rng = random.Random(0)
    for _ in range(15):
        choices = [
            [FACTS | {"value": rng.choice("aaaab")}, TONE | {"value": rng.choice("aaaab")}]
            for _ in range(6)
        ]
        rows = [row(f"q{n}", 1, rng.choice([both, both[:1]])) for n, both in enumerate(choices)]

        assert read(saved(*rows)).instruments == read(saved(*rows[::-1])).instruments


def test_a_test_with_no_assertions_is_missing(saved):
    run = read(saved(row("a", 1, assertions=[]), row("b", 0)))

    assert values(run, "success") == {"a": None, "b": 0}
    assert "no assertions" in " ".join(run.notes)


def test_a_rating_from_the_viewer_is_kept_and_said_to_be_a_persons(saved):
    rated = row("a", 1)
    rated["gradingResult"]["componentResults"].append({"assertion": {"type": "human"}})

    run = read(saved(rated))

    assert values(run, "success") == {"a": 1}
    assert "person" in " ".join(run.notes)


def test_a_script_that_leaves_0_to_1_needs_a_scale(saved):
    path = saved(row("a", 7))

    assert "--scale" in refusal("promptfoo", results=path)
    assert values(read(path, scale=(0, 10)), "Facts") == {"a": 7}


def test_a_metric_named_score_is_kept_apart_from_the_tests_score(saved):
    run = read(saved(row("a", 1, [FACTS | {"metric": "score"}], namedScores={"score": 0.5})))

    assert (values(run, "score"), values(run, "metric.score")) == ({"a": 1}, {"a": 0.5})


@pytest.mark.parametrize(
    ("on_assertion", "on_test", "judge"),
    [
        ("acme:big", "acme:small", "acme:big"),
        (None, {"id": "acme:small", "config": {"apiKey": MARKER}}, "acme:small"),
        (None, {"text": {"id": "acme:small"}}, "acme:small"),
        (f"https://llm.example/v1?key={MARKER}", None, "https://llm.example"),
        (None, None, None),
    ],
)
def test_the_judge_is_found_where_promptfoo_looks(saved, on_assertion, on_test, judge):
    assertions = [FACTS, TONE | {"provider": on_assertion}]

    run = read(saved(row("a", 1, assertions, test={"options": {"provider": on_test}})))

    judges = {name: instrument.judge for name, instrument in run.instruments.items()}
    assert judges == {"Facts": None, "Tone": judge, "score": judge, "success": judge}
    assert ("--judge" in " ".join(run.notes)) == (judge is None)


def test_a_changed_rubric_or_bar_is_another_evaluator_and_a_new_test_is_not(saved):
    def instruments(names="ab", tone=TONE, **test):
        rows = [row(name, 1, [tone, FACTS | {"value": name}], test=test) for name in names]
        return read(saved(*rows)).instruments

    def changed(after):
        return {name for name, before in instruments().items() if after[name] != before}

    assert changed(instruments(names="cba")) == set()
    assert changed(instruments(tone=TONE | {"value": "lax"})) == {"Tone", "score", "success"}
    assert changed(instruments(tone=TONE | {"threshold": 0.1})) == {"Tone", "score", "success"}
    assert changed(instruments(options={"rubricPrompt": "lax"})) == {"Tone", "score", "success"}
    assert changed(instruments(threshold=0.1)) == {"success"}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"stats": {"successes": 1, "errors": 2}}, "counts 3 results but holds 1"),
        ({"version": 4}, "version 4"),
        ({"results": []}, "no results"),
    ],
)
def test_a_file_that_is_short_or_newer_is_refused(tmp_path, change, cause):
    document = promptfoo_file([row("a")])
    document["results"] |= change

    assert cause in refusal("promptfoo", results=write_json(tmp_path / "r.json", document))
