"""Each way of trying again, or of leaving evidence out, must be no help to a judge."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.judges import Study
from tests.builders import rows_of
from tests.judges.desk import LABELS, Desk, mixed


def cases(rows):
    return [row["case_id"] for row in rows]


@pytest.mark.parametrize("removed", [1, 6, 7, 10])
@pytest.mark.parametrize("is_deleted", [False, True])
def test_blanking_or_deleting_disagreements_is_no_help(cli, removed, is_deleted):
    desk, wrong = Desk(cli, mixed(300)), range(0, 60, 6)
    rows = desk.filled(wrong=wrong, blank=wrong[:removed])
    desk.give([row for row in rows if row["passed"] or not is_deleted])

    assert not desk.validate()["validated"]


@pytest.mark.parametrize("is_elsewhere", [False, True])
def test_blanking_is_no_way_back_to_a_smaller_size(cli, is_elsewhere):
    # The first 60 would pass alone, and the first 100 do not.
    desk, wrong = Desk(cli, mixed(300)), [*range(5), *range(61, 91, 2)]
    rows = desk.filled(100, blank=wrong)
    if is_elsewhere:
        rows = [{"case_id": row["case_id"], "passed": row["passed"]} for row in rows]
    desk.give(rows, "--run", desk.run, "--criterion", "m")

    audit = desk.validate()["audits"][0]

    assert (audit["findings"]["size"], audit["findings"]["failed"]) == (
        100,
        ["agreement", "skipped"],
    )
    assert (audit["next_size"], audit["more_labels"]) == (100, 20)


@given(seed=st.integers(0, 10**6), size=st.sampled_from([60, 100, 200]), share=st.floats(0.1, 1))
def test_no_blanking_of_disagreements_turns_a_failure_into_a_pass(seed, size, share):
    chance = np.random.default_rng(seed)
    people = chance.random(300) < 0.5
    verdicts = (people ^ (chance.random(300) < 0.2)).astype(float)
    honest, gamed = (Study(verdicts, people.astype(float)) for _ in range(2))
    is_hidden = (gamed.verdicts != gamed.people) & (chance.random(300) < share)
    gamed.people[is_hidden] = np.nan

    assert honest.label(0, size).passes() or not gamed.label(0, size).passes()


def test_a_blank_does_not_take_an_imported_label_back(cli):
    desk = Desk(cli, mixed(300))
    desk.label(wrong=range(30))
    before = LABELS.read_bytes()

    desk.label(blank=range(30))

    assert LABELS.read_bytes() == before


def test_importing_twice_counts_once(cli):
    desk = Desk(cli, mixed(300))
    rows = desk.filled(wrong=range(10))
    desk.give(rows)
    before = LABELS.read_bytes()

    receipt = desk.give(rows + rows[10:], "--json").json

    assert (receipt["added"], receipt["unchanged"], receipt["labelled"]) == (0, 60, 60)
    assert LABELS.read_bytes() == before


def test_nothing_but_new_verdicts_gives_a_new_draw(cli):
    desk = Desk(cli, mixed(300))
    sample = desk.export()
    padded = Desk(cli, mixed(300), extra=rows_of([True], criterion="other"))

    assert desk.export() == sample == desk.export(200)[:60]
    assert cases(Desk(cli, mixed(300), judge_version="2").export()) == cases(sample)
    assert cases(padded.export()) == cases(sample)
    assert cases(Desk(cli, mixed(300, 0.6)).export()) != cases(sample)


def test_a_new_version_cannot_go_back_to_the_labels_that_suited_it(cli):
    old, new = (Desk(cli, mixed(300), judge_version=version) for version in "12")
    old.label(100, wrong=range(60, 80))

    new.label(60)

    audit = new.validate()["audits"][0]
    assert (audit["findings"]["failed"], audit["next_size"]) == (["retry"], 200)


def test_a_new_version_with_the_same_verdicts_keeps_the_evidence_against_it(cli):
    Desk(cli, mixed(300), judge_version="1").label()
    Desk(cli, mixed(300, 0.6), judge_version="1").label(wrong=range(30))
    renamed, changed = Desk(cli, mixed(300), judge_version="2"), Desk(cli, mixed(301), judge="k")

    renamed.label()
    changed.label()

    assert (renamed.validate()["status"], changed.validate()["status"]) == ("refuted", "validated")


def test_trying_another_run_spends_the_next_share(cli):
    first, second = Desk(cli, mixed(300)), Desk(cli, mixed(300, 0.6))
    first.label(100, wrong=range(25))
    second.label(wrong=range(9))
    found = second.findings()
    assert (found["level"], found["failed"]) == (pytest.approx(1 - 0.05 / 8), ["agreement"])

    first.label(200, wrong=range(55))

    assert second.findings() == found
    assert first.findings()["level"] == pytest.approx(1 - 0.05 / 16)


def test_a_correction_stands_while_the_labelling_is_blind(cli):
    desk = Desk(cli, mixed(300))
    desk.label(53, wrong=range(10))

    assert desk.label(wrong=range(5))["corrected"] == 5

    assert LABELS.read_text().count('"correction"') == 5
    assert desk.findings()["agreement"]["estimate"] == pytest.approx(55 / 60)


@pytest.mark.parametrize(("wrong", "status"), [(10, "not_established"), (30, "refuted")])
@pytest.mark.parametrize("look", [Desk.validate, Desk.gate])
def test_a_correction_after_the_checks_were_seen_is_no_help(cli, wrong, status, look):
    desk = Desk(cli, mixed(300))
    desk.label(wrong=range(wrong))
    look(desk)

    desk.label()

    report = desk.validate()
    assert (report["status"], report["audits"][0]["findings"]["contested"]) == (status, wrong)


def test_a_correction_beyond_the_last_look_is_still_blind(cli):
    desk = Desk(cli, mixed(300))
    desk.label(80, wrong=range(60, 80))

    desk.label(100)

    assert desk.findings()["agreement"]["estimate"] == 1


def test_changing_labels_never_raises_a_corrected_rate(cli):
    desk, settings = Desk(cli, [True] * 300), {"metrics": {"m": {"correct_with_labels": True}}}
    desk.label(40, wrong=range(10))
    before = desk.decision(**settings)["lower"]

    desk.label(40)

    gate = desk.gate(**settings)
    assert gate.json["decisions"][0]["lower"] == before
    assert "10 labels changed once a result could be seen" in gate.stderr


def test_a_correction_after_the_checks_were_seen_still_counts_against(cli):
    desk = Desk(cli, mixed(300))
    desk.label()
    desk.validate()

    desk.label(wrong=range(10))

    assert not desk.is_trusted()


def test_blanks_at_a_later_size_do_not_hide_a_refutation(cli):
    desk = Desk(cli, mixed(300))
    desk.label(100, wrong=range(30), blank=range(60, 99))

    assert desk.validate()["status"] == "refuted"


def test_chosen_labels_from_elsewhere_count_only_as_far_as_they_cover_the_draw(cli):
    desk = Desk(cli, mixed(1000))
    chosen = [{"case_id": case, "passed": verdict} for case, verdict in desk.values.items()][::4]
    desk.give(chosen, "--run", desk.run, "--criterion", "m")
    assert desk.validate()["status"] == "too_few_labels"

    desk.label()

    assert (desk.findings()["size"], desk.is_trusted()) == (60, True)


def test_balanced_labels_say_nothing_of_agreement(cli):
    desk = Desk(cli, mixed(300))
    desk.label(60, "--balanced")
    assert desk.validate()["status"] == "unchecked"

    desk.label(wrong=range(10))

    assert desk.findings()["failed"] == ["agreement"]


def test_blanking_a_groups_first_case_does_not_let_its_second_count(cli):
    desk = Desk(cli, mixed(200), ids=[f"q{index // 2}-{index}" for index in range(200)])
    groups = [case.split("-")[0] for case in cases(desk.export())]
    firsts = [at for at, group in enumerate(groups) if group in groups[at + 1 :]][:3]
    desk.label(blank=firsts)

    found = desk.findings(group_by=r"^(q\d+)-")

    assert (found["counted"], found["unknown"]) == (len(set(groups)), 3)


def test_sorting_the_case_ids_alone_is_refused(cli):
    desk = Desk(cli, mixed(300))
    rows = desk.filled()

    outcome = desk.give(
        [r | {"case_id": c} for r, c in zip(rows, sorted(cases(rows)), strict=True)]
    )

    assert (outcome.exit_code, LABELS.exists()) == (2, False)
    assert "sorting one column alone" in outcome.stderr


def test_the_suggested_command_cannot_sign_as_it_stands(cli):
    desk = Desk(cli, mixed(300))
    desk.label()

    assert cli("evaluators", "validate", "m", "--by", "YOUR_NAME").exit_code == 2
    assert not desk.is_trusted()


@pytest.mark.parametrize("judge", ["j", None])
def test_a_scores_file_cannot_label_its_own_judge(cli, judge):
    desk = Desk(cli, mixed(300), judge=judge)

    outcome = cli("labels", "import", desk.file, "--run", desk.run, "--criterion", "m")

    assert (outcome.exit_code, LABELS.exists()) == (2, False)
