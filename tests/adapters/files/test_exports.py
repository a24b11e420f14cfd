"""The tools' own files, against the values that shared/exports/SOURCES.md lists."""

import pytest

import oloproof
from oloproof.testing import check_source
from tests.adapters.files.support import MARKER, refusal, values

FIXED = {"fixed_order": True}
MATH, SUMS = "2026-01-21T03-44-18.458309", "2027-01-05T04-44-26.038814"
SUPPORT = {
    "Helpfulness": (6, 1, 0.61),
    "Helpfulness_passed": (6, 1, 0.6),
    "Exact Match": (6, 0, 0.666667),
    "Exact Match_passed": (6, 0, 0.666667),
}
UNMEASURED = {"success": (4, 4, None), "score": (4, 4, None)}
FILTERED = {
    "exact_match,strict-match": (6, 0, 0.333333),
    "exact_match,flexible-extract": (6, 0, 0.666667),
}
# Each criterion's cases, missing cases and mean.
FILES = [
    ("deepeval/named.json", {}, SUPPORT),
    ("deepeval/unnamed-latest.json", FIXED, SUPPORT),
    ("inspect/arc-qwen.json", FIXED, {"choice": (3, 0, 0.333333)}),
    ("inspect/arc-sonnet.json", FIXED, {"choice": (5, 0, 1)}),
    ("inspect/pubmedqa.json", {}, {"choice": (2, 0, 1)}),
    ("inspect/popularity.eval", FIXED, {"match": (10, 0, 0.8)}),
    ("inspect/two-epochs.eval", FIXED, {"match": (2, 0, 0.75)}),
    (
        "inspect/edge-cases.eval",
        {"scale": (0, 1)},
        {"grade": (6, 2, 0.5625), "style.brief": (6, 1, 0.4), "style.tone": (6, 1, 0.375)},
    ),
    (
        f"lm-eval/samples_math_perturbed_full_{MATH}.jsonl",
        {"partial": True},
        {"exact_match": (10, 0, 0)},
    ),
    (f"lm-eval/samples_two_filters_{SUMS}.jsonl", {}, FILTERED),
    (f"lm-eval/results_{SUMS}.json", {}, FILTERED),
    ("promptfoo/two-prompts.json", {"column": 0}, UNMEASURED),
    ("promptfoo/two-prompts.json", {"column": 1}, UNMEASURED),
    (
        "promptfoo/named-scores.json",
        {},
        {
            "success": (1, 0, 0),
            "score": (1, 0, 0.8203),
            "Correctness": (1, 0, 1),
            "Tone": (1, 0, 1),
            "Topicality": (1, 0, 0.6015),
            "Performance": (1, 0, 0.5),
        },
    ),
]


def subject(path):
    """Name the source, which is the folder's name, and give the path as its first argument."""
    source = oloproof.installed_plugins().sources[path.parent.name]
    return source.name, {source.arguments[0]: path}


@pytest.mark.parametrize(("file", "options", "expected"), FILES)
def test_each_file_conforms_and_gives_the_listed_values(exports, file, options, expected):
    source, argument = subject(exports / file)
    run = check_source(source, private=[MARKER], **argument, **options)

    assert set(run.instruments) == set(expected)
    for criterion, figures in expected.items():
        column = run.table.filter(criterion=criterion)["value"]
        found = (len(column), column.null_count(), column.mean())
        assert found == pytest.approx(figures, abs=1e-6)


@pytest.mark.parametrize(
    ("file", "causes"),
    [
        ("deepeval/unnamed-latest.json", ["name=", "--fixed-order"]),
        ("inspect/arc-qwen.json", ["id=", "--fixed-order"]),
        ("inspect/unscored.eval", ["no scores"]),
        ("inspect/edge-cases.eval", ['"style.tone"', "--scale"]),
        ("promptfoo/two-prompts.json", ["--column 0", "--column 1"]),
        (f"lm-eval/samples_math_perturbed_full_{MATH}.jsonl", ["10 of 5,000", "--partial"]),
        (f"lm-eval/results_{MATH}.json", ["10 of 5,000", '"math_rephrased_full" has no samples']),
    ],
)
def test_a_file_that_cannot_be_taken_as_it_is_names_the_cure(exports, file, causes):
    source, argument = subject(exports / file)

    message = refusal(source, **argument)

    assert all(cause in message for cause in causes), message


def test_the_errored_case_is_the_missing_one_and_an_id_keeps_its_zeros(exports):
    run = oloproof.read_source("deepeval", results_json=exports / "deepeval/named.json")

    assert values(run, "Helpfulness")["invoice"] is None
    assert "007" in values(run, "Helpfulness")
    assert run.instruments["Helpfulness_passed"].judge == "scripted-judge"
    assert run.instruments["Exact Match"].judge is None


def test_one_command_compares_two_logs(exports, cli):
    logs = [str(exports / "inspect" / name) for name in ("arc-qwen.json", "arc-sonnet.json")]

    result = cli("scores", "import", "--from", "inspect", *logs, "--fixed-order", "--json")

    (metric,) = result.json["metrics"]
    assert (metric["n"], metric["missing"]) == (3, 2)
    assert metric["estimate"] == pytest.approx(2 / 3)
