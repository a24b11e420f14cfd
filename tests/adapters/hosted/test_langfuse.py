import os
import time
from datetime import UTC, datetime

import pytest

from oloproof import InputError, OloproofError
from tests.adapters.hosted.plain_loops import langfuse_api, langfuse_loop
from tests.adapters.hosted.reading import fill, read, values
from tests.adapters.hosted.stand_ins.langfuse import Langfuse
from tests.adapters.hosted.stand_ins.loopback import CONTENT


@pytest.fixture
def kind():
    return Langfuse


def test_our_requests_are_those_of_the_sdks_typed_calls(service):
    fill(service, 1)
    read(service)
    ours, service.requests = service.requests, []

    list(langfuse_loop())
    api, since = langfuse_api(), datetime(2026, 12, 1, tzinfo=UTC)
    api.experiments.list(from_start_time=since, to_start_time=since, id="a", name="a", limit=1)
    (score, _) = api.scores.get_many(fields="details,subject").data

    assert api.score_configs.get_by_id(score.config_id).max_value == 1
    for request in ours:
        assert any(request.query.keys() <= r.query.keys() for r in service.asked(request.path))


def test_items_are_fetched_without_content_or_embedded_scores(service):
    fill(service, 1)
    read(service)

    assert [request.param("fields") for request in service.asked(service.cases_path)] == ["core"]


@pytest.mark.parametrize("cases", [100, 101])
def test_scores_are_never_asked_for_without_a_trace(service, cases):
    fill(service, cases)
    service.most_per_page, service.empty_pages = 50, True
    read(service)

    assert all(request.param("traceId") for request in service.asked(service.scores_path))


def test_only_scores_on_the_item_or_its_trace_count(service):
    item = service.add("a", {})
    step = {"kind": "observation", "id": "a-step", "traceId": item["traceId"]}
    service.score(item, "quality", 0.25, subject={"kind": "trace", "id": item["traceId"]})
    service.score(item, "quality", 1.0, subject=step, minute=9)
    service.score(item, "retrieval", 1.0, subject=step)

    assert read(service).table.rows() == [("quality", "a", 0.25)]


def test_an_item_that_never_ended_is_missing(service):
    service.add("a", {"quality": 0.0}, endTime=None)
    service.add("b", {"quality": 0.5}, level="WARNING")

    assert values(read(service)) == {"a": None, "b": 0.5}


def test_a_since_that_cuts_the_experiment_is_refused(service):
    service.add("a", {"quality": 0.0}, startTime="2026-11-30T23:59:00Z")
    service.add("b", {"quality": 1.0})

    with pytest.raises(InputError, match="began before 2026-12-01 00:00 UTC"):
        read(service)
    assert values(read(service, since="2026-11-30")) == {"a": 0, "b": 1}
    assert values(read(service, since="1999-01-01")) == {"a": 0, "b": 1}


def test_a_time_with_no_offset_is_utc_on_any_machine(service):
    fill(service, 1)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "JST-9")
        time.tzset()
        read(service)
    time.tzset()

    assert service.requests[0].param("fromStartTime") == "2026-12-01T00:00:00Z"


def test_fewer_items_than_langfuse_counts_are_refused(service):
    fill(service, 3)
    service.withheld = 1

    with pytest.raises(OloproofError, match=r"counts 4 items .* gave 3"):
        read(service)


def test_a_name_may_hold_a_comma(service):
    service.add("a", {"quality": 0.0}, experiment="v1")
    service.add("a", {"quality": 1.0}, experiment="v1,v2")

    assert values(read(service, "v1,v2")) == {"a": 1}


def test_a_name_without_its_time_gets_the_run_name_suggested(service):
    service.add("a", {"quality": 1.0}, experiment="prompt-v1 - 2026-12-02T10:00:00.000000Z")

    with pytest.raises(InputError, match='"prompt-v1 - 2026-12-02T10'):
        read(service, "prompt-v1")


def test_a_shared_name_is_refused_and_an_id_settles_it(service):
    service.add("a", {"quality": 0.0}, experimentId="first")
    service.add("a", {"quality": 1.0}, experimentId="second")

    with pytest.raises(InputError, match='"first", "second"'):
        read(service)
    assert values(read(service, "second")) == {"a": 1}


def test_a_dataset_run_twice_under_one_name_or_equal_inputs_are_refused(service):
    service.add("a", {"quality": 0.0})
    service.add("a", {"quality": 1.0})

    with pytest.raises(InputError, match="--repeats mean"):
        read(service)


def test_categories_and_text_are_left_out(service):
    service.add("a", {"quality": 1.0, "topic": CONTENT})

    run = read(service)

    assert list(run.instruments) == ["quality"]
    assert run.notes == ('Left out, as categories or text: "topic".',)


def test_the_scale_comes_from_the_config_which_is_fetched_once(service):
    service.configs["stars"] = 1, 5
    for case in "ab":
        item = service.add(case, {})
        service.score(item, "quality", 4, config="stars")
        service.score(item, "tone", 2, config="stars")

    assert read(service, scale=(0, 10)).instruments["quality"].scale == (1, 5)
    assert len(service.asked("/api/public/score-configs/stars")) == 1


@pytest.mark.parametrize("config", [None, "open"])
def test_a_number_with_no_range_needs_a_scale_or_to_be_declared_a_verdict(service, config):
    service.configs["open"] = 0, None
    service.score(service.add("a", {}), "correct", 1.0, config=config)

    with pytest.raises(InputError, match="--scale"):
        read(service)
    assert read(service, scale=(0, 10)).instruments["correct"].scale == (0, 10)
    assert read(service, pass_fail=["correct"]).instruments["correct"].kind == "pass_fail"


def test_one_name_on_two_scales_is_refused(service):
    service.configs["stars"] = 1, 5
    service.add("a", {"quality": 1.0})
    service.score(service.add("b", {}), "quality", 1.0, config="stars")

    with pytest.raises(InputError, match=r"0\.\.1 and 1\.\.5"):
        read(service)


def test_the_older_host_variable_is_read_too(service, monkeypatch):
    fill(service, 1)
    monkeypatch.setenv("LANGFUSE_HOST", os.environ["LANGFUSE_BASE_URL"] + "/")
    monkeypatch.delenv("LANGFUSE_BASE_URL")

    assert values(read(service)) == {"case-0": 0}
