"""The workspace keeps a result only if it makes the same one, and else keeps nothing."""

import json
from dataclasses import replace

import polars as pl
import pytest

import oloproof
from oloproof import Dossier, Execution, Look
from tests.web.workspace import pushes
from tests.web.workspace.hosts import contents
from tests.web.workspace.pushes import POLICY, body_of, opened, sealed

LOWER_BAR = POLICY | {"rules": [{"id": "good-enough", "metric": "solved", "min": 0.4}]}


@pytest.fixture(scope="module")
def honest():
    return pushes.selection()


def assert_rejected(project, body, because):
    before = contents(project.server.database)
    reply = project.push(body)
    assert reply.status_code == 422
    assert because in reply.json()["error"]
    assert contents(project.server.database) == before


def edited(body, place, change):
    manifest, files = opened(body)
    *steps, last = (int(step) if step.isdigit() else step for step in place.split("."))
    holder = manifest
    for step in steps:
        holder = holder[step]
    holder[last] = change(holder[last])
    return sealed(manifest, files)


def test_an_honest_push_is_kept_once(project, honest):
    first = project.push(body_of(honest)).json()
    stored = contents(project.server.database)
    second = project.push(body_of(honest)).json()

    assert (first["id"], first["new"], second["new"]) == (honest.record.id, True, False)
    assert contents(project.server.database) == stored
    assert "medium is selected" in project.owner.get(first["url"]).text


EDITS = {
    "outcome": lambda _: "selected_only_qualifier",
    "selected": lambda _: "small",
    "sentences.0": lambda sentence: sentence.replace("medium", "small"),
    "candidates.0.decisions.0.lower": lambda bound: bound + 2e-6,
    "candidates.0.objective.upper": lambda bound: bound - 5 * 2e-6,
    "candidates.2.decisions.0.state": lambda _: "PASS",
    "candidates.2.qualified": lambda _: True,
    "level": lambda _: 0.95,
    "id": lambda _: "sel_" + "0" * 32,
}


@pytest.mark.parametrize("is_held", [False, True], ids=["first push", "runs held"])
def test_an_altered_selection_is_rejected(project, honest, is_held):
    # A selection's digest covers its inputs alone, so it still matches after these edits.
    if is_held:
        project.push(body_of(honest))
    for place, change in EDITS.items():
        assert_rejected(project, edited(body_of(honest), f"selection.{place}", change), place)


def test_a_figure_within_a_millionth_of_its_scale_gives_way_to_the_workspaces_own(project, honest):
    upper = honest.record.candidates[0].objective.upper
    place = "selection.candidates.0.objective.upper"

    assert project.push(edited(body_of(honest), place, lambda bound: bound - 4e-6)).is_success
    stored = "".join(row.manifest for row in contents(project.server.database)["results"])
    assert repr(upper) in stored
    assert repr(upper - 4e-6) not in stored


def with_one_score_changed():
    frames = pushes.candidates()
    first_row = pl.int_range(pl.len()) == 0
    frames["small"] = frames["small"].with_columns(pl.col("passed").xor(first_row))
    return pushes.selection(frames)


def test_an_altered_score_is_rejected(project, honest):
    altered = with_one_score_changed()
    old, new = honest.runs[2].id, altered.runs[2].id
    manifest, files = opened(body_of(honest))
    _, altered_files = opened(body_of(altered))
    assert_rejected(project, sealed(manifest, files | {old: altered_files[new]}), "not that run's")

    recomputed = json.dumps(manifest).replace(old, new).replace(honest.record.id, altered.record.id)
    assert_rejected(project, sealed(json.loads(recomputed), altered_files), "candidates.2.")

    project.push(body_of(honest))
    assert_rejected(project, body_of(altered, held=list(altered_files)), "does not hold")


def test_an_altered_policy_is_rejected(project, honest):
    eased = pushes.selection(policy=LOWER_BAR)
    manifest, files = opened(body_of(honest))
    manifest["selection"]["policy"] = eased.record.policy.model_dump(mode="json")
    assert_rejected(project, sealed(manifest, files), "id differs")

    manifest["selection"]["id"] = eased.record.id
    assert_rejected(project, sealed(manifest, files), "selected differs")


@pytest.mark.parametrize(
    "policy",
    [LOWER_BAR, POLICY | {"confidence_level": 0.5}, POLICY | {"minimum_evaluator_agreement": 0}],
    ids=["a rule", "the level", "a setting that moves no figure"],
)
def test_held_runs_keep_their_policy_even_against_a_result_made_anew(project, honest, policy):
    project.push(body_of(honest))

    assert_rejected(project, body_of(pushes.selection(policy=policy)), "under another policy")


def test_a_new_policy_that_is_owned_up_to_shows_on_every_page(project, honest):
    first = project.push(body_of(honest)).json()["url"]
    assert "another policy" not in project.owner.get(first).text

    eased = body_of(pushes.selection(policy=LOWER_BAR), new_policy=True)
    second = project.push(eased).json()["url"]
    public = project.owner.secret_from(f"{second}/evidence", label="a customer")

    for url in (first, second, public):
        assert "also decided under another policy" in project.owner.get(url).text


def test_a_run_of_another_project_is_not_held(project, honest):
    other = project.owner.new_project()
    other.push(body_of(honest))
    without_scores = body_of(honest, held=[run.id for run in honest.runs])

    assert_rejected(project, without_scores, "does not hold")
    assert other.push(without_scores).is_success


def test_scores_that_the_result_does_not_name_are_rejected(project, honest):
    manifest, files = opened(body_of(honest))
    _, stray = opened(body_of(pushes.run_alone(1)))

    assert_rejected(project, sealed(manifest, files | stray), "not those that the result names")


def test_an_altered_report_is_rejected(project):
    body = body_of(pushes.comparison())
    edits = {
        "gate.verdict": lambda _: "WARN",
        "decisions.0.lower": lambda bound: bound + 0.01,
        "metrics.0.level": lambda _: 0.99,
        "changes.0.candidate": lambda score: score + 1,
    }
    for place, change in edits.items():
        assert_rejected(project, edited(body, f"report.{place}", change), place)
    assert project.push(body).is_success


def stopped_early(share):
    policy = oloproof.read_policy(POLICY | {"early_stopping": True})
    look = Look(policy.digest, share, cases_left=200)
    run = replace(pushes.run_alone(2).runs[0], execution=Execution(look=look))
    return Dossier(oloproof.check(run, policy), (run,))


def test_a_run_that_stopped_early_is_decided_at_its_own_level(project):
    dossier = stopped_early(share=0.1)
    page = project.owner.get(project.push(body_of(dossier)).json()["url"]).text

    assert "99.5%" in page  # A tenth of 5%.
    assert "stopped early" in project.owner.get(f"{project.path}/runs/{dossier.runs[0].id}").text
    greedy = edited(body_of(dossier), "runs.0.execution.look.share", lambda _: 10.0)
    assert_rejected(project, greedy, "early stopping")


def test_a_newer_format_is_refused(project, honest):
    assert_rejected(project, body_of(honest).replace(b"push 1", b"push 2", 1), "format 2")
