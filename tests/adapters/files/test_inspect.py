import json
import struct
import zipfile
import zlib

import pytest

import oloproof
from oloproof.testing import check_source
from oloproof_inspect.archive import zstd
from tests.adapters.files.support import MARKER, refusal, values, write_json, write_zip
from tests.adapters.files.support import inspect_header as header
from tests.adapters.files.support import inspect_sample as sample


@pytest.fixture(scope="module")
def real(written_by):
    folder = written_by("inspect_logs")
    logs = [*folder.glob("*/*.eval"), *folder.glob("json/*.json")]
    return {path.parent.name: path for path in logs}


@pytest.fixture
def logged(tmp_path):
    def write(*samples, ids=..., results=None, **spec):
        ids = list(dict.fromkeys(each["id"] for each in samples)) if ids is ... else ids
        log = header(ids, **spec) | {"results": results, "samples": samples}
        return write_json(tmp_path / "log.json", log)

    return write


def read(path, **options):
    return oloproof.read_source("inspect", log=path, **options)


@pytest.mark.parametrize("form", ["eval", "json"])
def test_a_log_written_by_inspect_gives_the_scripted_scores(real, form):
    run = check_source("inspect", private=[MARKER], log=real[form], scale=(1, 5))

    assert values(run, "match") == {"right": 1, "flaky": 0.5, "wrong": 0, "crash": None}
    assert values(run, "match1") == {"right": 0, "flaky": 0, "wrong": 0, "crash": None}
    assert values(run, "style.brief") == {"right": 1, "flaky": 1, "wrong": 1, "crash": None}
    assert values(run, "style.tone") == {"right": 3.5, "flaky": 3.5, "wrong": None, "crash": None}
    assert [i.scale for i in run.instruments.values()] == [(0, 1), (0, 1), (0, 1), (1, 5)]
    assert run.instruments["match"].judge_version != run.instruments["match1"].judge_version


def test_samples_that_inspect_never_reached_are_missing(real):
    run = read(real["stopped"])

    assert values(run, "match").keys() == {"right", "flaky", "wrong", "crash"}
    assert values(run, "match")["crash"] is values(run, "match")["right"] is None
    assert "did not finish" in " ".join(run.notes)


def test_a_sample_invalidated_in_inspect_is_missing(real):
    scores = values(read(real["invalidated"]), "match")

    assert scores == {"right": None, "flaky": 1, "wrong": 0, "crash": 1}


def test_numbers_that_inspect_gave_after_a_shuffle_are_refused_even_in_fixed_order(real):
    assert "shuffling" in refusal("inspect", log=real["shuffled"], fixed_order=True)


def test_inspects_grader_role_is_the_judge_and_a_reply_with_no_grade_is_missing(real):
    run = read(real["graded"])

    assert values(run, "model_graded_qa") == {"right": 1, "flaky": None}
    assert run.instruments["model_graded_qa"].judge == "mockllm/judge"
    assert run.instruments["match"].judge is None


def test_numbers_given_before_a_shuffle_still_name_their_samples(logged):
    path = logged(sample(2, "C"), sample(1, "I"), shuffled=True)

    assert values(read(path, fixed_order=True), "grade") == {"1": 0, "2": 1}


def test_every_grade_is_a_score_from_0_to_1(logged):
    grades = {"C": 1, "P": 0.5, "I": 0, "N": 0, "Yes": 1, "NO": 0, "true": 1, "False": 0}
    samples = [sample(grade, grade) for grade in grades] + [sample("boolean", True)]

    run = read(logged(*samples, sample("unscored", float("nan"))))

    assert values(run, "grade") == grades | {"boolean": 1, "unscored": None}
    assert run.instruments == read(logged(sample("a", "C"))).instruments


def test_numbers_need_a_scale_and_may_be_text(logged):
    path = logged(sample("a", 7), sample("b", "2.5"), sample("c", "C"))

    assert "--scale" in refusal("inspect", log=path)
    assert values(read(path, scale=(0, 10)), "grade") == {"a": 7, "b": 2.5, "c": 1}


@pytest.mark.parametrize("value", [MARKER, [MARKER], [1, 0], "c", {"key": {"deeper": MARKER}}])
def test_a_value_that_inspect_would_count_as_zero_is_refused_or_skipped(logged, value):
    both = sample("a", "C")
    both["scores"]["words"] = {"value": value}

    assert "--skip-scorer" in refusal("inspect", log=logged(both))
    assert list(read(logged(both), skip_scorer=["words"]).instruments) == ["grade"]


def test_an_unscored_sample_is_missing_under_each_key_of_its_scorer(logged):
    run = read(logged(sample("a", {"brief": "C"}), sample("b", float("nan"))))

    assert list(run.instruments) == ["grade.brief"]
    assert values(run, "grade.brief") == {"a": 1, "b": None}


def test_a_scorer_that_never_scored_is_still_reported(logged):
    run = read(logged(sample("a", "C"), scorers=[{"name": "grade"}, {"name": "pack/tone"}]))

    assert values(run, "tone") == {"a": None}


def test_an_error_is_missing_despite_a_score_and_a_limit_is_no_error(logged):
    crashed = sample("a", "I", error={"message": MARKER})
    path = logged(crashed, sample("b", "I", limit={"type": "token"}))

    assert values(read(path), "grade") == {"a": None, "b": 0}


def test_three_epochs_of_ten_samples_are_ten_cases(logged):
    samples = [sample(f"q{n}", "CII"[e], epoch=e + 1) for e in range(3) for n in range(10)]

    run = read(logged(*samples[:-1], epochs=3))

    assert values(run, "grade") == {f"q{n}": pytest.approx(1 / 3) for n in range(9)} | {"q9": None}
    assert "averaged" in " ".join(run.notes)


def test_a_log_still_being_written_is_read_from_its_journal(tmp_path):
    start = header(["a", "b", "c"])
    del start["status"]
    members = {
        "_journal/start.json": start,
        "_journal/summaries/10.json": [sample("a", "C")],
        "_journal/summaries/9.json": [sample("a", "I", error=MARKER), sample("b", "I")],
    }

    run = read(write_zip(tmp_path / "log.eval", members))

    assert values(run, "grade") == {"a": 1, "b": 0, "c": None}


@pytest.mark.parametrize("lost", [{"status": "cancelled"}, {"results": {"total_samples": 2}}])
def test_lost_samples_that_cannot_be_named_are_refused(logged, lost):
    assert "named as missing" in refusal("inspect", log=logged(sample("a", "C"), ids=None, **lost))


def test_a_log_with_no_samples_is_refused(logged):
    assert "no samples" in refusal("inspect", log=logged(ids=["a"]))


def test_an_id_given_as_both_number_and_text_is_refused(logged):
    path = logged(sample(1, "C"), sample("1", "I"), epochs=2)

    assert "one case" in refusal("inspect", log=path, fixed_order=True, repeats="mean")


def inner(name):
    return {"type": "scorer", "name": name, "params": {}}


ROLES = {"grader": {"model": "acme/grader"}, "critic": [{"model": "a/1"}, {"model": "b/2"}]}


@pytest.mark.parametrize(
    ("scorer", "options", "roles", "judge"),
    [
        ("model_graded_qa", {"model": "acme/named"}, ROLES, "acme/named"),
        ("model_graded_qa", {"model": {"model": "acme/x", "base_url": MARKER}}, None, "acme/x"),
        ("model_graded_qa", {}, ROLES, "acme/grader"),
        ("model_graded_qa", {"model_role": "critic"}, ROLES, "a/1, b/2"),
        ("model_graded_qa", {"model_role": None}, ROLES, "acme/small"),
        ("model_graded_fact", {}, None, "acme/small"),
        ("my_rubric", {}, ROLES, "acme/grader"),
        ("my_rubric", {}, None, None),
        ("includes", {}, ROLES, None),
        ("multi_scorer", {"scorers": [inner("match"), inner("model_graded_qa")]}, {}, "acme/small"),
        ("cascade", {"first": inner("match"), "then": inner("includes")}, ROLES, None),
    ],
)
def test_the_judge_is_found_where_inspect_looks(logged, scorer, options, roles, judge):
    scorers = [{"name": scorer, "options": options}]
    path = logged(sample("a", "C", scorer=scorer), scorers=scorers, model_roles=roles)

    assert read(path).instruments[scorer].judge == judge


def test_a_changed_rubric_is_another_evaluator_and_is_not_quoted(logged):
    def version(rubric):
        scorers = [{"name": "grade", "options": {"instructions": f"{MARKER} {rubric}"}}]
        return read(logged(sample("a", "C"), scorers=scorers)).instruments["grade"].judge_version

    assert version("strict") == version("strict") != version("lax")
    assert MARKER not in version("strict")


def write_zstandard(path, frames, size=None, checksum=None):
    """Write a log whose summaries are the given frames, as Inspect does a large member."""
    packed = b"".join(map(zstd.compress, frames))
    write_zip(path, {"header.json": header(["a"]), "summaries.json": packed}, zipfile.ZIP_STORED)
    whole, data = b"".join(frames), bytearray(path.read_bytes())
    entry = data.rindex(b"PK\x01\x02")
    struct.pack_into("<H", data, entry + 10, 93)
    struct.pack_into("<I", data, entry + 16, checksum or zlib.crc32(whole))
    struct.pack_into("<I", data, entry + 24, size or len(whole))
    path.write_bytes(data)
    return path


def test_every_frame_of_a_member_is_read_and_checked(tmp_path):
    text = json.dumps([sample("a", "P")]).encode()
    frames = [text[:20], text[20:50], text[50:]]

    assert values(read(write_zstandard(tmp_path / "log.eval", frames)), "grade") == {"a": 0.5}
    spoiled = write_zstandard(tmp_path / "log.eval", frames, checksum=1)
    assert "damaged" in refusal("inspect", log=spoiled)


def test_a_zip_bomb_is_refused_whether_or_not_it_admits_its_size(tmp_path):
    padding = [b"[", b" " * 2**25, b"]"]
    deflated = {"header.json": header(["a"]), "summaries.json": b"".join(padding)}

    assert "limit" in refusal("inspect", log=write_zip(tmp_path / "a.eval", deflated))
    assert "limit" in refusal("inspect", log=write_zstandard(tmp_path / "b.eval", padding))
    liar = write_zstandard(tmp_path / "c.eval", padding, size=100)
    assert "damaged" in refusal("inspect", log=liar)


def test_other_files_are_refused(tmp_path):
    assert "no Inspect header" in refusal("inspect", log=write_zip(tmp_path / "a.zip", {"a": 1}))
    assert "no eval" in refusal("inspect", log=write_json(tmp_path / "a.json", {"a": MARKER}))
