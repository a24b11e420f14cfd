import json
import pickle

import pytest

from benchmarks.selection import error_rates
from oloproof import InputError, Store, check, read_scores, select
from tests.builders import policy_of, rows_of, write

CHEAPEST = {"metric": "cost", "direction": "minimize"}
POLICY = policy_of({"min": 0.8})


def candidate(costs, failures=0):
    verdicts = [0] * failures + [1] * (len(costs) - failures)
    return rows_of(verdicts) + rows_of(costs, "cost", (0, 10))


@pytest.mark.parametrize(
    ("bar", "outcome", "selected", "runner_up", "code"),
    [
        (0.68, "selected_lead_established", "gemini-3-pro-preview", "claude-opus-4.5", 0),
        (0.58, "selected_lead_not_established", "gpt-5", "gpt-5.1", 0),
        (0.72, "none_qualified", None, None, 3),
    ],
)
def test_ten_real_models(cli, shared, bar, outcome, selected, runner_up, code):
    files = {path.stem: str(path) for path in (shared / "data" / "swe-bench").glob("*.csv")}
    objective = {"metric": "cost_usd", "direction": "minimize"}
    write("select.yaml", json.dumps({"select": {"candidates": files, "objective": objective}}))
    write("release.yaml", json.dumps(policy_of({"metric": "resolved", "min": bar})))
    result = cli("select", "select.yaml", "--json")

    found = [result.json[key] for key in ("outcome", "selected", "runner_up", "level")]
    assert (*found, result.exit_code) == (outcome, selected, runner_up, 0.995, code)


def test_no_saving_buys_back_a_rule_whatever_the_gate_would_say():
    runs = {"cheap": candidate([1] * 100, failures=18), "dear": candidate([9] * 100)}
    selection = select(runs, CHEAPEST, POLICY | {"warn_on": ["INSUFFICIENT_EVIDENCE"]})

    assert (selection.outcome, selection.selected) == ("selected_only_qualifier", "dear")
    assert selection.candidates[1].rank is None
    assert selection.candidates[0].decisions[0].lower == pytest.approx(0.0125 ** (1 / 100))


def test_a_missing_cost_ranks_at_its_worst_and_ties_go_by_name():
    runs = {
        "holed": candidate([1] * 80 + [None] * 20),
        "b": candidate([2] * 100),
        "a": candidate([2] * 100),
    }
    ranked = select(runs, CHEAPEST, POLICY).candidates

    assert [(c.name, c.ranked_on) for c in ranked] == [("a", 2), ("b", 2), ("holed", 2.8)]


def test_a_case_that_only_another_candidate_has_is_missing():
    selection = select({"all": candidate([5] * 100), "some": candidate([1] * 70)}, CHEAPEST, POLICY)

    assert (selection.selected, selection.candidates[1].decisions[0].missing) == ("all", 30)


def test_a_rival_behind_the_runner_up_can_still_be_in_contention():
    runs = {"best": [4] * 100, "steady": [4.8] * 100, "erratic": [0, 10] * 50}
    selection = select({name: candidate(costs) for name, costs in runs.items()}, CHEAPEST, POLICY)

    assert (selection.outcome, selection.runner_up) == ("selected_lead_established", "steady")
    assert selection.in_contention == ("erratic",)
    assert "not shown to beat erratic" in selection.sentences[0]


def test_an_unchecked_objective_qualifies_nobody():
    policy = POLICY | {"require_validated_evaluators": True, "metrics": {"m": {"measured": True}}}
    selection = select({"a": candidate([1] * 100)}, CHEAPEST, policy)

    assert (selection.outcome, selection.reason) == ("none_qualified", "evaluator_not_validated")


@pytest.mark.parametrize(
    ("other", "words"),
    [
        (rows_of([1]), 'no metric "cost"'),
        (rows_of([1]) + rows_of([1], "cost", (0, 5)), "two instruments"),
    ],
)
def test_candidates_must_share_their_evaluators(other, words):
    with pytest.raises(InputError, match=words):
        select({"a": candidate([1]), "b": other}, CHEAPEST, POLICY)


@pytest.mark.parametrize(
    ("policy", "words"),
    [
        (policy_of({"kind": "superiority"}), "compares two runs"),
        (policy_of({"metric": "cost", "max_failures": 0}), "the opposite"),
        (POLICY | {"early_stopping": True}, "early_stopping"),
        (POLICY | {"metrics": {"cost": {"direction": "maximize"}}}, "the opposite"),
    ],
)
def test_an_unfit_policy_is_refused_before_anything_is_run(cli, policy, words):
    write("release.yaml", json.dumps(policy))
    write(
        "select.yaml",
        json.dumps({"select": {"candidates": {"a": "absent.yaml"}, "objective": CHEAPEST}}),
    )
    result = cli("select")

    assert result.exit_code == 2
    assert words in result.stderr


def test_a_saved_selection_is_made_again_and_holds_its_runs(cli):
    cli("scores", "import", write("stored.csv", candidate([5] * 100)))
    write("job/file.jsonl", candidate([1] * 100))
    write("job/release.yaml", json.dumps(POLICY))
    choice = {"candidates": {"a": "stored", "b": "file.jsonl"}, "objective": CHEAPEST}
    record = cli(
        "select", write("job/s.yaml", json.dumps({"select": choice})), "--save", "--json"
    ).json
    bundle = Store.at().bundle(record["id"].removeprefix("sel_"))

    assert bundle.remade().record.model_dump(mode="json") == record
    assert bundle.runs[0].id == read_scores("job/file.jsonl").id
    assert record["id"] in cli("runs", "delete", "stored").stderr
    assert (
        cli("runs", "forget", record["id"]).exit_code
        == cli("runs", "delete", "stored").exit_code
        == 0
    )


@pytest.mark.parametrize("candidates", [2, 3])
def test_luck_is_rarely_selected_and_rarely_leads(candidates):
    selected, _, by_raw_numbers = error_rates(candidates, 0.899, trials=40)
    qualified, led, _ = error_rates(candidates, 0.99, trials=40)

    assert max(selected, led) <= 0.05
    assert min(by_raw_numbers, qualified) > 0.5


@pytest.mark.parametrize(
    ("objective", "policy", "words"),
    [("cost", POLICY, "Give the objective as"), (CHEAPEST, None, "Give the policy as")],
)
def test_python_says_what_form_an_argument_takes(objective, policy, words):
    with pytest.raises(InputError, match=words):
        select({"a": candidate([1, 2])}, objective, policy)


@pytest.mark.parametrize(("failures", "is_allowed"), [(0, True), (10, False), (40, False)])
def test_a_result_is_true_only_if_it_allows(failures, is_allowed):
    run = candidate([1] * 50, failures)

    assert bool(check(run, POLICY)) is bool(select({"a": run}, CHEAPEST, POLICY)) is is_allowed


def test_a_run_can_be_sent_to_another_process():
    run = read_scores(candidate([1, 2]))

    assert pickle.loads(pickle.dumps(run)).table.equals(run.table)
