import asyncio
import json
from itertools import repeat
from pathlib import Path

import pytest

from oloproof import InputError
from tests.adapters.hosted.reading import fill, read, values
from tests.adapters.hosted.stand_ins.braintrust import Braintrust
from tests.adapters.hosted.stand_ins.loopback import CONTENT, KEY, refusal


@pytest.fixture
def kind():
    return Braintrust


def test_the_stand_ins_spans_have_the_sdks_type(service):
    from braintrust.api._generated.models.experiments import ExperimentEvent

    service.add("a", {"quality": 1.0, "tone": None})

    for span in service.spans["v1"]:
        assert (
            ExperimentEvent.__required_keys__ <= span.keys() <= {*ExperimentEvent.__annotations__}
        )


def test_no_content_is_even_fetched(service):
    service.add("a", {"quality": 1.0, "tone": None})
    service.add("b", {}, crashed=True)
    service.spans["v1"][0]["span_attributes"]["name"] = "eval"
    service.spans["v1"][-2]["span_attributes"]["name"] = "eval"
    read(service)

    (query,) = service.asked("/btql")

    assert CONTENT not in json.dumps(service.answer(query).body)


def test_scores_are_joined_to_roots_on_later_pages(service):
    fill(service, 30)
    service.spans["v1"].sort(key=lambda span: span["is_root"])
    service.most_per_page = 7

    run = read(service)

    assert values(run) == {f"case-{n}": n / 100 for n in range(30)}
    assert run.instruments["quality"].scale == (0, 1)


def test_the_cursor_may_come_in_a_header(service):
    fill(service, 30)
    service.most_per_page, service.cursor_in_header = 7, True

    assert len(values(read(service))) == 30


def test_scores_on_the_root_or_a_step_are_read_too(service):
    service.add("a", {})["scores"] = {"quality": 0.25, "tone": None}
    service.span("v1", service.add("b", {}), "task", scores={"quality": 0.75})

    run = read(service)

    assert values(run) == {"a": 0.25, "b": 0.75}
    assert values(run, "tone") == {"a": None, "b": None}


@pytest.mark.parametrize("order", [1, -1])
def test_the_highest_version_of_a_row_stands_compared_as_integers(service, order):
    span = service.score(service.add("a", {}), "quality", 0.0)
    service.spans["v1"][-1:] = [
        span | {"_xact_id": "1000", "scores": {"quality": 0.75}},
        span | {"_xact_id": "999", "scores": {"quality": 0.25}},
    ][::order]

    assert values(read(service)) == {"a": 0.75}


def test_a_scorer_run_again_replaces_its_score(service):
    service.score(service.add("a", {"quality": 0.25}), "quality", 0.75)
    service.score(service.add("b", {"quality": 0.25}), "quality", None)
    service.score(service.add("c", {"quality": None}), "quality", 0.5)
    service.spans["v1"].reverse()

    assert values(read(service)) == {"a": 0.75, "b": None, "c": 0.5}


@pytest.mark.parametrize("trials", [1, 2])
def test_two_scorers_giving_one_name_are_refused_and_not_taken_for_trials(service, trials):
    service.score(service.add("a", {"quality": 0.25, "tone": 1.0}), "quality", 1.0, scorer="other")
    if trials == 2:
        service.add("a", {"tone": 1.0})

    with pytest.raises(InputError, match='"a" already has a "quality"'):
        read(service)
    assert values(read(service, criterion=["tone"]), "tone") == {"a": 1}


def test_cases_with_no_origin_are_refused_saying_how_to_name_them(service):
    service.add("a", {"quality": 1.0})
    service.add(None, {"quality": 0.0})

    with pytest.raises(InputError, match="give each case an `origin`"):
        read(service)


def test_scores_whose_root_is_absent_are_refused(service):
    fill(service, 2)
    del service.spans["v1"][0]

    with pytest.raises(InputError, match="0 root spans"):
        read(service)


def test_a_long_rate_limit_is_outlasted(service, waits):
    fill(service, 1)
    service.faults["/btql"] = repeat(refusal(429), 6)

    assert values(read(service)) == {"case-0": 0}
    assert sum(waits) > 60


def test_a_wait_of_a_whole_minute_is_honoured(service, waits):
    fill(service, 1)
    service.faults["/btql"] = repeat(refusal(429, retry_after=60), 2)

    assert values(read(service)) == {"case-0": 0}
    assert waits == [60]


def test_the_key_may_be_in_a_dotenv_file(service, monkeypatch):
    fill(service, 1)
    monkeypatch.delenv("BRAINTRUST_API_KEY")
    Path(".env.braintrust").write_text(f"BRAINTRUST_API_KEY={KEY}\n")

    assert values(read(service)) == {"case-0": 0}


def test_an_unknown_organization_or_project_is_refused(service, monkeypatch):
    fill(service, 1)

    with pytest.raises(InputError, match='project "sales"'):
        read(service, project="sales")
    monkeypatch.setenv("BRAINTRUST_ORG_NAME", "other")
    with pytest.raises(InputError, match="BRAINTRUST_ORG_NAME"):
        read(service)


def log_real_eval(service, cases, task, **settings):
    """Run the SDK's own `Eval`, and serve the spans that it logs."""
    import braintrust
    from braintrust.framework import _run_evaluator_internal
    from braintrust.logger import _internal_with_memory_background_logger
    from braintrust.test_helpers import init_test_exp

    def judge(input, output):
        if input == "judge-crashes":
            raise RuntimeError(CONTENT)
        return braintrust.Score(name="quality", score=output)

    def broken(input, output):
        raise RuntimeError(CONTENT)

    def origin(case):
        return {"object_type": "dataset", "object_id": "dataset-1", "id": case}

    data = [braintrust.EvalCase(input=case, origin=origin(case)) for case in cases]
    evaluator = braintrust.Evaluator(
        "support", "v1", data, task, [judge, broken], "v1", None, **settings
    )
    with _internal_with_memory_background_logger() as log:
        asyncio.run(_run_evaluator_internal(init_test_exp("v1"), evaluator, None, []))
        spans = log.pop()
    service.spans["v1"] = [span | {"_xact_id": str(n)} for n, span in enumerate(spans)]


@pytest.mark.parametrize("zero_on_error", [False, True])
def test_what_the_real_runner_logs_is_read_rightly(service, zero_on_error):
    from braintrust.framework import default_error_score_handler

    def task(case, hooks):
        if case == "task-crashes" or (case, hooks.trial_index) == ("one-trial-crashes", 1):
            raise RuntimeError(CONTENT)
        return hooks.trial_index / 4

    cases = ["fine", "task-crashes", "one-trial-crashes", "judge-crashes"]
    handler = default_error_score_handler if zero_on_error else None
    log_real_eval(service, cases, task, trial_count=3, error_score_handler=handler)

    run = read(service)

    assert set(run.instruments) == {"quality", "broken"}
    assert values(run) == dict.fromkeys(cases) | {"fine": (0 + 0.25 + 0.5) / 3}
    assert values(run, "broken") == dict.fromkeys(cases)
    assert "averaged" in " ".join(run.notes)


def test_an_error_handlers_zero_is_missing(service):
    service.add("a", {"quality": None, "tone": 1.0})["scores"] = {"quality": 0}
    service.add("b", {"quality": 0.5, "tone": 1.0})

    assert values(read(service)) == {"a": None, "b": 0.5}


def test_reviewers_scores_and_their_mean_on_the_root_are_left_out(service):
    root = service.add("a", {"quality": 0.25})
    for score in (0.0, 1.0):
        service.span("v1", root, "review", scores={"quality": score, "helpful": score})
    root["scores"] = {"quality": 0.5, "helpful": 0.5}

    run = read(service)

    assert run.table.rows() == [("quality", "a", 0.25)]
    assert run.notes == ('Left out, as people\'s labels: "helpful", "quality".',)


def test_one_score_copied_to_the_root_counts_once(service):
    service.add("a", {"quality": 0.25})["scores"] = {"quality": 0.25}

    assert values(read(service)) == {"a": 0.25}
