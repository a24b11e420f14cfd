"""LangSmith and Langfuse both let code, hosted judges and people score one output."""

import pytest

from oloproof import InputError
from tests.adapters.hosted.reading import read, values
from tests.adapters.hosted.stand_ins.langfuse import Langfuse
from tests.adapters.hosted.stand_ins.langsmith import LangSmith

PEOPLE = {"langsmith": "app", "langfuse": "ANNOTATION"}
HOSTED = {"langsmith": "auto_eval", "langfuse": "EVAL"}
RUNNER = {"langsmith": "model", "langfuse": "api"}


@pytest.fixture(params=[LangSmith, Langfuse], ids=lambda kind: kind.name)
def kind(request):
    return request.param


def test_the_newest_score_stands_wherever_it_is_listed(service):
    output = service.add("a", {"quality": 0.0})
    service.score(output, "quality", 0.75, minute=9)
    service.score(output, "quality", 0.25, minute=5)

    assert values(read(service)) == {"a": 0.75}


def test_one_score_listed_twice_counts_once(service):
    output = service.add("a", {"quality": 0.5})
    service.score(output, "quality", 0.5, id="twice")

    assert values(read(service)) == {"a": 0.5}


def test_two_different_scores_of_one_moment_are_refused(service):
    service.score(service.add("a", {"quality": 0.0}), "quality", 1.0)

    with pytest.raises(InputError, match="same moment"):
        read(service)


def test_peoples_labels_are_left_out_and_the_output_says_so(service):
    for case, scores in [("a", {"quality": 0.25}), ("b", {})]:
        service.score(service.add(case, scores), "quality", 1.0, PEOPLE[service.name], minute=9)

    run = read(service)

    assert values(run) == {"a": 0.25, "b": None}
    assert run.notes == ('Left out, as people\'s labels: "quality".',)


def test_two_sources_of_one_name_are_never_mixed(service):
    hosted = HOSTED[service.name]
    service.add("a", {"quality": 0.25})
    service.score(service.add("b", {}), "quality", 1.0, hosted)

    with pytest.raises(InputError, match="--scored-by"):
        read(service)
    by_runner = read(service, scored_by=RUNNER[service.name])
    by_judge = read(service, scored_by=hosted.lower())

    assert values(by_runner) == {"a": 0.25, "b": None}
    assert values(by_judge) == {"a": None, "b": 1}
    assert by_runner.instruments["quality"] != by_judge.instruments["quality"]


def test_booleans_are_verdicts(service):
    service.add("a", {"correct": True})
    service.add("b", {"correct": False})

    run = read(service)

    assert run.instruments["correct"].kind == "pass_fail"
    assert values(run, "correct") == {"a": 1, "b": 0}


def test_more_scores_on_one_output_than_a_page_holds_all_arrive(service):
    service.add("a", {f"check-{n}": n % 2 == 0 for n in range(130)})

    assert read(service).table["value"].sum() == 65
