from datetime import timedelta
from itertools import repeat
from uuid import uuid4

import pytest

from oloproof import InputError
from tests.adapters.hosted.plain_loops import langsmith_loop
from tests.adapters.hosted.reading import fill, read, values
from tests.adapters.hosted.stand_ins.langsmith import BEGAN, LangSmith
from tests.adapters.hosted.stand_ins.loopback import CONTENT, refusal

DAY = timedelta(days=1)


@pytest.fixture
def kind():
    return LangSmith


def expect_runs(service, count):
    progress = {"expected_run_count": count, "run_progress": 0.5, "evaluator_progress": {}}
    service.project()["experiment_progress"] = progress


def test_our_requests_are_those_of_the_sdks_typed_calls(service):
    from langsmith import Client

    example = str(uuid4())
    service.add(example, {"quality": 1.0})
    read(service)
    ours, service.requests = service.requests, []

    list(langsmith_loop())
    client = Client(auto_batch_tracing=False)
    (config,) = client.list_feedback_configs(feedback_key=["quality"])
    (listed,) = client.list_examples(
        service.project()["reference_dataset_id"],
        as_of=BEGAN,
        select=["id"],
        exclude_default_fields=True,
    )

    assert (config.feedback_config["max"], str(listed.id)) == (1, example)
    for request in ours:
        theirs = [{*r.query, *(r.body or ())} for r in service.asked(request.path)]
        assert any({*request.query, *(request.body or ())} <= keys for keys in theirs)


def test_only_ids_and_status_of_root_runs_are_fetched(service):
    service.add("a", {"quality": 1.0})
    service.add("a", {"quality": 0.0}, is_root=False)

    assert values(read(service)) == {"a": 1}
    (query,) = service.asked(service.cases_path)
    assert query.body["selects"] == ["ID", "REFERENCE_EXAMPLE_ID", "STATUS"]


def test_an_old_or_long_experiment_is_read_whole(service):
    began = BEGAN - 850 * DAY
    service.project(began=began)
    starts = [began - DAY / 24, began, began + 399 * DAY, began + 500 * DAY, BEGAN + 30 * DAY]
    for number, start in enumerate(starts):
        service.add(f"case-{number}", {"quality": 1.0}, start_time=start)

    assert list(values(read(service)).values()) == [1] * 5


def test_with_no_runs_the_workspaces_feedback_is_not_asked_for(service):
    fill(service, 1, experiment="other")
    service.project()

    with pytest.raises(InputError, match="no cases"):
        read(service)
    assert not service.asked("/feedback")


def test_runs_with_no_example_are_refused_saying_how_to_name_them(service):
    service.add(None, {"quality": 1.0})

    with pytest.raises(InputError, match=r"evaluate\(\)"):
        read(service)


@pytest.mark.parametrize("status", ["ERROR", "PENDING", "INTERRUPTED", "CANCELLED", None])
def test_any_status_but_success_is_missing(service, status):
    service.add("a", {"quality": 0.0}, status=status)

    assert values(read(service)) == {"a": None}


def test_an_ignored_crash_is_named_from_the_dataset(service):
    service.add("a", {"quality": 1.0})
    service.add(None, {"quality": 0.0}, crashed=True)
    service.example("b")

    assert values(read(service)) == {"a": 1, "b": None}
    with pytest.raises(InputError, match="Leave out --subset"):
        read(service, subset=True)


def test_a_crash_that_the_dataset_cannot_name_is_refused(service):
    service.add("a", {"quality": 1.0})
    service.add(None, {}, crashed=True)

    with pytest.raises(InputError, match="cannot all be named as missing"):
        read(service)


def test_examples_whose_runs_were_never_uploaded_are_missing(service):
    service.add("a", {"quality": 1.0})
    for number in range(150):
        service.example(f"skipped-{number}")

    run = read(service)

    assert run.table["value"].to_list() == [1] + [None] * 150
    assert "--subset" in run.notes[0]
    assert values(read(service, subset=True)) == {"a": 1}


def test_only_the_datasets_version_and_splits_that_ran_are_owed(service):
    version = BEGAN - 10 * DAY
    service.project(dataset_version=version.isoformat(), dataset_splits=["base"])
    service.add("a", {"quality": 1.0})
    service.example("lost")
    service.example("other-split", split="train")
    service.example("after-the-version", added=version + DAY)
    service.example("deleted-before-the-run", deleted=version + DAY)

    assert values(read(service)) == {"a": 1, "lost": None}


def test_a_subset_that_langsmith_counts_as_complete_needs_no_flag(service):
    service.add("a", {"quality": 1.0})
    service.example("not-chosen")
    expect_runs(service, 1)

    assert values(read(service)) == {"a": 1}


def test_fewer_runs_than_langsmith_counts_are_named_or_refused(service):
    service.add("a", {"quality": 1.0})
    service.example("b")
    expect_runs(service, 2)
    assert values(read(service)) == {"a": 1, "b": None}

    expect_runs(service, 3)
    with pytest.raises(InputError, match="2 of the runs are absent"):
        read(service)


def test_without_its_dataset_only_a_whole_experiment_is_read(service):
    service.add("a", {"quality": 1.0})
    service.faults["/examples"] = repeat(refusal(404))
    assert "dataset is gone" in read(service).notes[0]

    service.add(None, {"quality": 1.0})
    with pytest.raises(InputError, match="cannot all be named"):
        read(service)


def test_a_stray_trace_is_no_case(service):
    service.add("a", {"quality": 1.0})
    service.add(None, {"quality": 0.0})

    run = read(service)

    assert values(run) == {"a": 1}
    assert "linked to no example: 1" in run.notes[0]


def test_recorded_repetitions_are_averaged_and_an_absent_one_leaves_its_case_missing(service):
    service.project(num_repetitions=3)
    for case, verdicts in [("a", [True, True, False]), ("b", [True, True])]:
        for verdict in verdicts:
            service.add(case, {"quality": verdict})
    service.add(None, {}, crashed=True)

    run = read(service)

    assert values(run) == {"a": pytest.approx(2 / 3), "b": None}
    assert run.instruments["quality"].kind == "score"


def test_unrecorded_repetitions_are_refused(service):
    service.project(num_repetitions=1)
    service.add("a", {"quality": 1.0})
    service.add("a", {}, crashed=True)

    with pytest.raises(InputError, match="--repeats mean"):
        read(service)


def test_an_evaluator_that_always_crashed_is_reported_as_all_missing(service):
    service.add("a", {"quality": None, "tone": 1.0})

    assert values(read(service)) == {"a": None}


def test_a_newer_evaluator_error_replaces_an_older_score(service):
    service.score(service.add("a", {"quality": 1.0}), "quality", None, minute=5)

    assert values(read(service)) == {"a": None}


def test_editing_old_feedback_does_not_make_it_the_newest(service):
    run = service.add("a", {"tone": 1.0})
    service.score(run, "quality", True, minute=1, modified_at="2026-12-09T00:00:00+00:00")
    service.score(run, "quality", False, minute=2, created_at="2026-12-02T10:02:00Z")

    assert values(read(service)) == {"a": 0}


def test_pairwise_feedback_and_categories_are_left_out(service):
    run = service.add("a", {"quality": 0.25})
    service.score(run, "quality", 1, minute=9, comparative_experiment_id=str(uuid4()))
    service.score(run, "topic", None, value=CONTENT, extra=None)

    found = read(service)

    assert found.table.rows() == [("quality", "a", 0.25)]
    assert found.notes == ('Left out, as categories or text: "topic".',)


def test_scale_and_direction_come_from_the_feedback_config(service):
    service.config("toxicity", 1, 5, lower_is_better=True)
    service.add("a", {"toxicity": 4})

    toxicity = read(service, scale=(0, 10)).instruments["toxicity"]

    assert toxicity.scale == (1, 5)
    assert toxicity.lower_is_better


@pytest.mark.parametrize("bounds", [None, (0, None)])
def test_a_number_with_no_range_needs_a_scale_or_to_be_declared_a_verdict(service, bounds):
    service.add("a", {"correct": 1})
    if bounds:
        service.config("correct", *bounds)

    with pytest.raises(InputError, match="--scale"):
        read(service)
    assert read(service, scale=(0, 10)).instruments["correct"].scale == (0, 10)
    assert read(service, pass_fail=["correct"]).instruments["correct"].kind == "pass_fail"
