import shlex
from pathlib import Path

import pytest
from scipy import stats

from tests.builders import rows_of
from tests.judges.desk import Desk, mixed, policy_file, read_rows, write_rows


@pytest.mark.parametrize(("wrong", "status"), [(9, "validated"), (10, "not_established")])
def test_the_defaults_need_51_of_60(cli, wrong, status):
    desk = Desk(cli, mixed(300))
    desk.label(wrong=range(wrong))

    report = desk.validate()

    assert report["status"] == status
    agreement = report["audits"][0]["findings"]["agreement"]
    assert agreement["lower"] == pytest.approx(stats.beta.ppf(0.0125, 60 - wrong, wrong + 1))
    assert desk.is_trusted() == (status == "validated")


@pytest.mark.parametrize(
    ("cases", "labels", "size", "share"),
    [
        (500, 54, 60, 1 / 2),
        (500, 89, 60, 1 / 2),
        (500, 90, 100, 1 / 4),
        (500, 200, 200, 1 / 8),
        (500, 500, 500, 1 / 32),
        (150, 150, 150, 1 / 8),
        (40, 40, 40, 1 / 2),
    ],
)
def test_the_largest_size_that_is_nine_tenths_labelled_decides(cli, cases, labels, size, share):
    desk = Desk(cli, mixed(cases))
    desk.label(labels)

    found = desk.findings()

    agreeing = min(labels, size)
    assert (found["size"], found["unknown"]) == (size, size - agreeing)
    expected = stats.beta.ppf(0.025 * share, agreeing, size - agreeing + 1)
    assert found["agreement"]["lower"] == pytest.approx(expected)


def test_53_labels_are_too_few(cli):
    desk = Desk(cli, mixed(300))
    desk.label(53)

    report = desk.validate()

    assert (report["status"], report["audits"][0]["more_labels"]) == ("too_few_labels", 7)


def test_a_case_that_the_judge_left_unscored_is_taken_at_its_worst(cli):
    desk = Desk(cli, [None] * 10 + mixed(50))
    desk.label()

    found = desk.findings()

    assert (found["unknown"], found["agreement"]["estimate"]) == (10, 1)
    assert found["failed"] == ["agreement"]


def test_a_judge_that_passes_everything_is_not_validated(cli):
    desk = Desk(cli, [True] * 100)
    desk.label(100, wrong=range(0, 100, 20))
    desk.label(60, "--balanced")

    found = desk.findings()

    assert found["agreement"]["estimate"] == 0.95
    assert found["confusion"]["counts"] == [[95, 5], [0, 0]]
    assert (found["failed"], found["chance_p"], found["balanced_p"]) == (["chance"], 1, 1)
    assert not desk.is_trusted()


def test_a_balanced_draw_settles_chance_where_one_verdict_is_rare(cli):
    desk = Desk(cli, mixed(4000, 0.998))
    desk.label()
    assert desk.findings()["failed"] == ["chance"]
    assert "--balanced" in desk.gate().stderr

    desk.label(60, "--balanced")

    found = desk.findings()
    assert found["failed"] == []
    assert found["balanced_p"] == pytest.approx(stats.hypergeom.pmf(8, 38, 8, 8))


def test_passing_labels_count_only_once_someone_signs(cli):
    desk = Desk(cli, mixed(300))
    desk.label()
    assert not desk.is_trusted()

    assert desk.validate()["signed"]["by"] == "qa"
    assert desk.is_trusted()


def test_signing_checks_that_fell_short_does_not_cover_later_labels(cli):
    desk = Desk(cli, mixed(300))
    desk.label(wrong=range(10))
    desk.validate()
    assert desk.is_trusted(minimum_evaluator_agreement=0.6)

    desk.label(100, wrong=range(10))

    assert desk.gate().json["evaluators"][0]["status"] == "unsigned"


def test_each_decision_applies_its_own_policy(cli):
    desk = Desk(cli, mixed(300))
    desk.label(wrong=range(8))
    desk.validate()

    assert desk.is_trusted()
    assert not desk.is_trusted(minimum_evaluator_agreement=0.8)
    assert not desk.is_trusted(confidence_level=0.999)
    assert not desk.is_trusted(maximum_evaluator_bias=0.05)
    assert desk.is_trusted(maximum_evaluator_bias=0.35)


def test_validation_carries_to_other_runs_but_not_to_a_new_version(cli):
    desk = Desk(cli, mixed(300), judge_version="1")
    desk.label()
    desk.validate()

    assert Desk(cli, mixed(300, 0.8), judge_version="1").is_trusted()
    renamed = Desk(cli, mixed(300), judge_version="2")
    assert renamed.gate().json["evaluators"][0]["status"] == "unchecked"


def test_one_run_that_shows_too_little_agreement_undoes_validation(cli):
    good, bad = Desk(cli, mixed(300)), Desk(cli, mixed(300, 0.6))
    good.label()
    good.validate()

    bad.label(wrong=range(30))

    assert good.gate().json["evaluators"][0]["status"] == "refuted"
    assert not good.is_trusted()


def test_a_later_run_that_shows_nothing_leaves_validation_alone(cli):
    first, second = Desk(cli, mixed(300)), Desk(cli, mixed(300, 0.6))
    first.label(wrong=range(9))
    first.validate()

    second.label(wrong=range(14))

    assert second.is_trusted()


def test_runs_are_not_pooled(cli):
    # Each verdict is right, but within either run the judge tells nothing apart.
    strong, weak = Desk(cli, [True] * 100), Desk(cli, [False] * 100)
    strong.label()
    weak.label()

    assert strong.validate()["status"] == "not_established"


def test_an_evaluator_with_no_judge_is_validated_only_with_its_labelled_run(cli):
    labelled, other = Desk(cli, mixed(300), judge=None), Desk(cli, mixed(300, 0.8), judge=None)
    labelled.label()
    labelled.validate()

    assert labelled.is_trusted()
    assert not other.is_trusted()
    assert cli("compare", labelled.run, other.run, "--policy", policy_file()).exit_code == 0


def test_a_score_is_validated_against_scores_and_not_by_the_verdict_beside_it(cli):
    scores = [1 + index % 5 for index in range(200)]
    verdicts = rows_of([score > 2 for score in scores], criterion="v", judge="j")
    desk = Desk(cli, scores, scale=(1, 5), extra=verdicts)
    rows = desk.export()
    for position, row in enumerate(rows):
        score = desk.values[row["case_id"]]
        row["score"] = score if position >= 12 else score + (1 if score < 5 else -1)
    desk.give(rows)

    found = desk.findings()

    assert found["agreement"]["estimate"] == pytest.approx(1 - 12 / 4 / 60)
    assert desk.decision({"min": 2})["state"] == "PASS"
    assert desk.decision({"metric": "v", "min": 0})["reason"] == "evaluator_not_validated"


def test_a_score_judge_that_sits_near_the_middle_is_no_better_than_chance(cli):
    desk = Desk(cli, [0.5 + index % 7 / 100 for index in range(200)], scale=(0, 1))
    desk.give([row | {"score": 0.4 + i % 5 / 20} for i, row in enumerate(desk.export())])

    assert desk.findings()["failed"] == ["chance"]


def test_under_group_by_only_a_groups_first_case_counts(cli):
    ids = [f"q{index // 10}-{index}" for index in range(100)]
    desk = Desk(cli, mixed(100), ids=ids)
    groups = {row["case_id"].split("-")[0] for row in desk.export()}
    desk.label()
    desk.validate()

    found = desk.findings(group_by=r"^(q\d+)-")

    assert found["counted"] == len(groups)
    assert found["agreement"]["lower"] == pytest.approx(0.0125 ** (1 / len(groups)))
    assert desk.is_trusted()
    assert not desk.is_trusted(group_by=r"^(q\d+)-")


def test_retirement_is_final(cli):
    desk = Desk(cli, mixed(300))
    desk.label()
    desk.validate()

    assert cli("evaluators", "retire", "m", "--by", "lead").exit_code == 0

    assert desk.validate()["retired"]["by"] == "lead"
    assert not desk.is_trusted()
    assert "retired" in cli("evaluators", "list").stdout


def test_an_evaluator_is_named_by_id_prefix_or_criterion(cli):
    old, new = (Desk(cli, mixed(80), judge_version=version) for version in "12")

    def taken(reference):
        return cli("evaluators", "validate", reference, "--by", "qa", "--json").json["evaluator"]

    assert [taken(old.evaluator), taken(old.evaluator[:9])] == [old.evaluator] * 2
    assert taken("m") == new.evaluator
    assert "several" in cli("evaluators", "retire", "m", "--by", "qa").stderr
    assert cli("evaluators", "validate", "nothing", "--by", "qa").exit_code == 2
    assert cli("evaluators", "validate", "m", "--by", " ").exit_code == 2


def last_command(outcome):
    return shlex.split(outcome.stdout.splitlines()[-1].replace("YOUR_NAME", "simulated"))[1:]


def test_pasting_each_next_command_leads_from_blocked_to_allowed(cli):
    desk, policy = Desk(cli, mixed(300)), policy_file({"min": 0.2})
    wrong = {row["case_id"] for row in desk.export()[:11]}
    pasted = []
    while (gate := cli("gate", desk.run, "--policy", policy)).exit_code and len(pasted) < 5:
        words = last_command(gate)
        outcome = cli(*words)
        if words[1] == "export":
            rows = read_rows(words[-1])
            for row in rows:
                row["passed"] = desk.values[row["case_id"]] != (row["case_id"] in wrong)
            write_rows(rows, words[-1])
            assert cli(*last_command(outcome)).exit_code == 0
        pasted.append(len(rows) if words[1] == "export" else words[1])

    assert (pasted, gate.exit_code) == ([60, 40, "validate"], 0)


def test_each_blocked_criterion_gets_a_file_of_its_own(cli):
    names = ["a/b", "a b", "-x", "忠实"]
    extra = [row for name in names for row in rows_of(mixed(70), criterion=name, judge="j")]
    desk = Desk(cli, mixed(70), extra=extra)

    told = desk.gate(*({"metric": name, "min": 0} for name in names)).stderr

    commands = [line for line in told.splitlines() if line.startswith("  oloproof")]
    assert [cli(*shlex.split(command)[1:]).exit_code for command in commands] == [0] * 4
    assert len(list(Path().glob("sample-*.csv"))) == 4
