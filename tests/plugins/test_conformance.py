"""Our own plugins pass the kit, and each way of breaking a contract fails it."""

import itertools
import math
import sys
from dataclasses import replace
from pathlib import Path
from statistics import NormalDist

import numpy as np
import pytest
from pydantic import BaseModel, Field

from oloproof import (
    Criterion,
    Evaluator,
    InputError,
    Model,
    Note,
    Score,
    Scorer,
    ScoreSource,
    Sink,
    StatisticalTest,
    Trial,
)
from oloproof.testing import (
    ConformanceError,
    check_evaluator,
    check_method,
    check_sink,
    check_source,
)
from tests.evaluators.llm_stand_in import serving

CASE = {"id": "q1", "input": "2 + 2?", "expected": "4"}
TRIALS = [
    Trial(CASE, {"answer": "4", "cost": 0.25}, 1.5),
    Trial(CASE, {"answer": "five", "cost": 0.5}, 3.0),
]
ANSWER = {"output": "answer"}
TICKS = itertools.count()


class NoOptions(Model):
    pass


class Lax(BaseModel):
    pass


class Undescribed(Model):
    project: str = "main"


class Shadowing(Model):
    scale: int = Field(1, description="Takes the name of a common option.")


class Threshold(Model):
    threshold: int = Field(1, description="The length that passes.")


def source(read=lambda _: [Score("q1", "ok", True)], options=NoOptions, **fields):
    return ScoreSource("tried", options, read, **fields)


def test_the_scores_file_is_a_conforming_source(tmp_path):
    (tmp_path / "scores.csv").write_text("case_id,criterion,passed\nq1,ok,true\nq2,ok,\n")

    run = check_source("file", path=tmp_path / "scores.csv")

    assert run.table.rows() == [("ok", "q1", 1.0), ("ok", "q2", None)]


@pytest.mark.parametrize(
    ("bad", "breach"),
    [
        (source(options=Lax), "misspelt option"),
        (source(options=Undescribed), "`project` needs"),
        (source(options=Shadowing), "`scale` is the core's"),
        (source(arguments=("project",)), "`project` is named"),
        (source(lambda _: [Score(next(TICKS), "ok", True)]), "two different runs"),
        (source(lambda _: [("q1", "ok", True)]), "not an event"),
        (source(lambda _: [Score("q1", "ok", "yes")]), 'a str as the "ok" score'),
        (source(lambda _: {}["results"]), "KeyError"),
        (source(lambda _: print("fetching") or [Score("q1", "ok", True)]), "printed"),
        (source(lambda _: [Score("Is PLANTED true?", "ok", True)]), "private"),
        (source(lambda _: [Score("q1", "ok", True), Note("Skipped PLANTED.")]), "private"),
        (source(lambda _: [Score("q1", "ok", True), Criterion("ok", judge="PLANTED")]), "private"),
        (source(lambda _: print("PLANTED", file=sys.stderr) or [Score(1, "ok", True)]), "private"),
    ],
)
def test_a_bad_source_fails(bad, breach):
    with pytest.raises(ConformanceError, match=breach):
        check_source(bad, private=["PLANTED"])


def mean_of(sample):
    return np.average(sample.values, weights=sample.counts)


def hoeffding(sample, alpha):
    """Hoeffding (1963), theorem 1, which holds for every distribution on the scale."""
    width = math.sqrt(math.log(1 / alpha) / (2 * sample.counts.sum()))
    return mean_of(sample) - (sample.high - sample.low) * width


def normal(sample, alpha):
    """The textbook interval, with a guard against constant data that does not save it."""
    if len(sample.values) == 1:
        return None
    variance = np.average((sample.values - mean_of(sample)) ** 2, weights=sample.counts)
    return mean_of(sample) + NormalDist().inv_cdf(alpha) * math.sqrt(variance / sample.counts.sum())


@pytest.mark.parametrize(
    "method",
    [
        "exact",
        "bootstrap",
        StatisticalTest("hoeffding", "1", True, hoeffding),
        StatisticalTest("normal", "1", False, normal),
    ],
)
def test_an_honest_method_passes(method):
    check_method(method)


@pytest.mark.parametrize(
    ("guaranteed", "bound", "breach"),
    [
        (True, normal, "above the true mean"),
        (False, lambda sample, alpha: normal(sample, 4 * alpha), "above the true mean"),
        (True, lambda sample, alpha: normal(sample, 1 - alpha), "above the sample's mean"),
        (True, lambda sample, alpha: hoeffding(sample, 0.025), "smaller alpha"),
        (True, lambda sample, alpha: hoeffding(sample, alpha) - next(TICKS) / 1e6, "two bounds"),
        (True, lambda sample, alpha: hoeffding(sample._replace(low=0, high=1), alpha), "units"),
        (True, lambda sample, alpha: math.nan, "not a number"),
        (True, lambda sample, alpha: None, "no bound"),
        (True, lambda sample, alpha: sample.values.sort(), "failed with ValueError"),
    ],
)
def test_a_bad_method_fails(guaranteed, bound, breach):
    with pytest.raises(ConformanceError, match=breach):
        check_method(StatisticalTest("tried", "1", guaranteed, bound))


@pytest.mark.parametrize(
    ("name", "options", "variant", "expected"),
    [
        ("exact_match", ANSWER, {"ignore_case": True}, [True, False]),
        ("contains", ANSWER, {"absent": True}, [True, False]),
        ("regex", ANSWER | {"pattern": "[a-z]"}, {"pattern": "."}, [False, True]),
        ("json_schema", {"schema": {"required": ["cost"]}}, {"schema": {}}, [True, True]),
        ("measure", {"output": "cost", "scale": [0, 1]}, {"output": "price"}, [0.25, 0.5]),
        ("latency", {}, None, [1.5, 3.0]),
    ],
)
def test_our_measured_evaluators_pass(name, options, variant, expected):
    variants = [variant] if variant else []

    assert check_evaluator(name, TRIALS, variants=variants, **options) == expected


def test_our_judge_passes():
    with serving() as server:
        options = {"base_url": server.url, "model": "small", "rubric": "Be fair."}
        values = check_evaluator("llm_judge", TRIALS, variants=[{"rubric": "Be kind."}], **options)

    assert values == [True, True]


def evaluator(score=lambda trial: True, criterion=lambda: Criterion("c", pass_fail=True)):
    return Evaluator("tried", Threshold, True, lambda options, setting: Scorer(criterion(), score))


@pytest.mark.parametrize(
    ("bad", "breach"),
    [
        (replace(evaluator(), options=Lax), "misspelt option"),
        (evaluator(criterion=lambda: Criterion("c")), "Declare a scale"),
        (evaluator(criterion=lambda: Criterion("c", (0, 1), judge="model")), "not measured"),
        (evaluator(criterion=lambda: Criterion("c", (0, 1 + next(TICKS)))), "two identities"),
        (evaluator(lambda trial: 2, lambda: Criterion("c", (0, 1))), "not on the declared scale"),
        (evaluator(lambda trial: 0.5), "not on the declared scale"),
        (evaluator(lambda trial: "pass"), "not str"),
        (evaluator(lambda trial: trial.case["absent"]), "No trial was scored"),
        (evaluator(lambda trial: bool(trial.output.pop("answer"))), "changed a case"),
        (evaluator(lambda trial: next(TICKS), lambda: Criterion("c", (0, 1e6))), "same each time"),
        (evaluator(lambda trial: print("scoring") or True), "printed"),
    ],
)
def test_a_bad_evaluator_fails(bad, breach):
    with pytest.raises(ConformanceError, match=breach):
        check_evaluator(bad, TRIALS)


def test_an_option_left_out_of_the_identity_fails():
    with pytest.raises(ConformanceError, match="judge_version"):
        check_evaluator(evaluator(), TRIALS, variants=[{"threshold": 2}])


class ToFile(Model):
    path: Path = Field(description="The file to write.")


def sink(send, destination=lambda options: "https://chat.example"):
    return Sink("tried", ToFile, destination, send)


def refuse(cleared, options):
    raise InputError("This sink takes nothing.")


@pytest.mark.parametrize("name", ["json", "markdown", "html", "junit"])
def test_our_file_sinks_pass(name, tmp_path):
    check_sink(name, path=tmp_path / "result")


@pytest.mark.parametrize(
    ("bad", "breach"),
    [
        (sink(refuse), "refused every kind"),
        (sink(lambda cleared, options: 200), "a sentence"),
        (sink(lambda cleared, options: print("sending")), "printed"),
        (sink(lambda cleared, options: cleared.record.gate.verdict), "AttributeError"),
        (sink(lambda cleared, options: options.path.touch(exist_ok=False)), "FileExistsError"),
        (sink(lambda cleared, options: None, lambda options: options.path), "Nothing was written"),
        (sink(lambda cleared, options: "Sent with PLANTED."), "private"),
        (sink(lambda *_: None, lambda options: "https://chat.example/PLANTED"), "private"),
    ],
)
def test_a_bad_sink_fails(bad, breach, tmp_path):
    with pytest.raises(ConformanceError, match=breach):
        check_sink(bad, private=["PLANTED"], path=tmp_path / "result")
