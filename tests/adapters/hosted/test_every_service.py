"""What holds for all three hosted tools, through the command line."""

import csv
import os
import runpy
import socket
import sys
from itertools import chain, repeat
from pathlib import Path

import pytest

import oloproof
from oloproof.testing import check_source
from tests.adapters.hosted.plain_loops import LOOPS
from tests.adapters.hosted.reading import fill, read, values
from tests.adapters.hosted.stand_ins.loopback import CONTENT, KEY, Reply, refusal

RECIPES = Path(oloproof.__file__).parent / "examples" / "second-opinion" / "recipes"


@pytest.fixture
def command(cli, service, caplog):
    """Run a command, and hold it to what no outcome may do: leak, or write to the vendor."""

    def run(*arguments):
        result = cli(*arguments)
        files = [
            path.read_bytes().decode("latin-1") for path in Path().rglob("*") if path.is_file()
        ]
        for text in (result.stdout, result.stderr, caplog.text, *files):
            assert CONTENT not in text
            assert KEY[:5] not in text
        for request in service.requests:
            assert request.method == "GET" or (
                request.method == "POST" and request.path in service.reading_posts
            )
        return result

    return run


@pytest.fixture
def export(command, service):
    def run(*flags, experiment="v1"):
        arguments = service.options(experiment).values()
        return command("scores", "export", service.name, *arguments, "out.csv", *flags)

    return run


def exported(path="out.csv"):
    with Path(path).open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    scores = {
        (r["case_id"], r["criterion"]): float(r["score"]) if r["score"] else None for r in rows
    }
    assert len(scores) == len(rows)
    return scores


def assert_refused(result, exit_code, phrase):
    assert result.exit_code == exit_code
    assert phrase in " ".join(result.stderr.split())
    assert not list(Path().iterdir())


def test_the_sdks_own_typed_calls_read_the_same_scores_from_the_stand_in(service, export):
    expected = fill(service, 30)
    service.most_per_page = 20

    assert export().exit_code == 0
    assert exported() == expected
    assert {(case, name): score for case, name, score in LOOPS[service.name]()} == expected


@pytest.mark.parametrize(
    "quirks", [{}, {"overlap": 3}, {"empty_pages": True}], ids=["plain", "repeated", "empty"]
)
def test_every_row_of_every_page_counts_once(service, export, quirks):
    expected = fill(service, 250)
    vars(service).update(quirks, most_per_page=40)

    assert export().exit_code == 0
    assert exported() == expected
    assert len(service.asked(service.cases_path)) >= 250 / 40


@pytest.mark.parametrize("path", ["cases_path", "scores_path"])
def test_a_rate_limit_is_waited_out(service, export, waits, path):
    expected = fill(service, 150)
    service.most_per_page = 40
    service.faults[getattr(service, path)] = iter([None, refusal(429, retry_after=7)])

    assert export().exit_code == 0
    assert exported() == expected
    assert waits == [7]


@pytest.mark.parametrize("fault", [refusal(500), Reply(b"", None)], ids=["500", "dropped"])
def test_one_failure_half_way_is_retried(service, export, fault):
    expected = fill(service, 150)
    service.most_per_page = 40
    service.faults[service.cases_path] = iter([None, None, fault])

    assert export().exit_code == 0
    assert exported() == expected


@pytest.mark.parametrize("path", ["cases_path", "scores_path"])
@pytest.mark.parametrize(
    ("fault", "phrase"),
    [
        (refusal(500), "HTTP 500"),
        (refusal(429, retry_after=1), "rate limit"),
        (refusal(404), "HTTP 404"),
        (Reply(b"", None), "could not be reached"),
        (Reply(f"<html>{CONTENT}</html>".encode()), "not in its API's form"),
        (Reply({"data": [{"id": CONTENT}], "items": [[CONTENT]]}), "not in its API's form"),
    ],
    ids=["500", "429", "404", "dropped", "html", "misshapen"],
)
def test_a_lasting_failure_half_way_writes_nothing(service, export, path, fault, phrase):
    fill(service, 150)
    service.most_per_page = 40
    service.faults[getattr(service, path)] = chain([None], repeat(fault))

    assert_refused(export(), 5, phrase)


def test_pages_that_never_end_are_refused(service, export):
    fill(service, 1)
    page = {"cursor": "again", "next_cursor": "again", "meta": {"cursor": "again"}}
    service.faults[service.cases_path] = repeat(Reply(page | {"data": [], "items": []}))

    assert_refused(export(), 5, "circle")


@pytest.mark.parametrize("key", [f"{KEY}-revoked", ""], ids=["wrong", "absent"])
def test_a_bad_key_names_its_variable(service, export, monkeypatch, key):
    fill(service, 1)
    monkeypatch.setenv(service.key_variable, key)

    assert_refused(export(), 2, service.key_variable)


def test_an_unknown_experiment_is_named(service, export):
    fill(service, 1)

    assert_refused(export(experiment="v9"), 2, 'no experiment "v9"')


def test_a_server_that_is_down_is_reported_without_the_key(service, export, monkeypatch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        for name, value in service.environment(url).items():
            monkeypatch.setenv(name, value)

        assert_refused(export(), 5, "could not be reached")


def test_a_python_traceback_holds_no_content_or_key(service):
    fill(service, 1)
    service.faults[service.cases_path] = repeat(refusal(500))

    with pytest.raises(oloproof.OloproofError) as caught:
        read(service)

    assert caught.value.__cause__ is None
    assert caught.value.__suppress_context__ or caught.value.__context__ is None


def test_a_crash_is_missing_and_a_real_zero_is_zero(service, export):
    service.add("fine", {"quality": 0.0, "tone": 1.0})
    service.add("task-crashed-yet-scored", {"quality": 0.0, "tone": 0.0}, crashed=True)
    service.add("task-crashed", {}, crashed=True)
    service.add("metric-crashed", {"quality": None, "tone": 0.5})

    assert export().exit_code == 0
    assert exported() == {
        ("fine", "quality"): 0,
        ("fine", "tone"): 1,
        ("task-crashed-yet-scored", "quality"): None,
        ("task-crashed-yet-scored", "tone"): None,
        ("task-crashed", "quality"): None,
        ("task-crashed", "tone"): None,
        ("metric-crashed", "quality"): None,
        ("metric-crashed", "tone"): 0.5,
    }


def test_an_experiment_with_no_scores_is_refused(service, export):
    service.add("a", {}, crashed=True)

    assert_refused(export(), 2, "no scores")


def test_repeats_are_averaged_and_a_crashed_one_leaves_its_case_missing(service):
    for case in range(10):
        for score in (0.0, 0.5, 1.0 if case else 0.25):
            service.add(f"case-{case}", {"quality": score}, crashed=(case, score) == (9, 0))

    run = read(service, repeats="mean")

    assert values(run) == {f"case-{n}": 0.5 for n in range(1, 9)} | {"case-0": 0.25, "case-9": None}


def test_the_source_passes_the_conformance_kit(service):
    fill(service, 3)
    service.add("crashed", {}, crashed=True)

    run = check_source(service.name, private=[CONTENT, KEY], **service.options())

    assert values(run) == {"case-0": 0, "case-1": 0.01, "case-2": 0.02, "crashed": None}


def test_the_user_names_the_judge(service):
    fill(service, 2)

    assert read(service).instruments["quality"].judge is None
    assert read(service, judge="gpt-5").instruments["quality"].judge == "gpt-5"


def test_requests_grow_with_pages_and_progress_is_shown(service):
    fill(service, 2000)
    progress = []

    run = oloproof.read_source(service.name, on_progress=progress.append, **service.options())

    assert len(run.cases) == 2000
    # At worst 100 rows a page: 2,000 cases and 4,000 scores, and a few look-ups.
    assert len(service.requests) <= 60 + 6
    counts = [step.done for step in progress]
    assert len(counts) > 1
    assert counts == sorted(set(counts))
    assert counts[-1] >= 2000


def test_two_experiments_are_paired_by_id_in_one_command(service, command):
    for case, score in [("a", 0.25), ("b", 0.5), ("c", 0.5)]:
        service.add(case, {"quality": score})
    service.add("c", {}, crashed=True, experiment="v2")
    for case, score in [("b", 1.0), ("a", 0.5)]:
        service.add(case, {"quality": score}, experiment="v2")
    both = [f"--{key}={value}" for key, value in service.options().items() if key != "experiment"]

    result = command("scores", "import", "--from", service.name, "v1", "v2", *both, "--json")

    (metric,) = result.json["metrics"]
    assert (metric["estimate"], metric["n"], metric["missing"]) == (0.375, 2, 1)


def test_the_recipe_writes_the_scores_file(service, monkeypatch):
    expected = fill(service, 3)
    script = RECIPES / f"{service.name}_experiment.py"
    monkeypatch.setattr(sys, "argv", [os.fspath(script), *service.options().values(), "out.csv"])

    runpy.run_path(script, run_name="__main__")

    assert exported() == expected
