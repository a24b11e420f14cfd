import json
from pathlib import Path

import pytest

from oloproof import Delivery, Dossier, InputError, Model, Sink, compare, read_scores, select
from tests.builders import bounds, policy_of, rows_of, write

IDS = [f"PRIVATE{case // 3}-{case}" for case in range(90)]
POLICY = policy_of({"min": 0.5}, metrics={"undisclosed": {"measured": True}})
RUNS = tuple(
    read_scores(
        rows_of([1] * wins + [0] * (85 - wins), ids=IDS[:85])
        + rows_of([1] * 90, "undisclosed", ids=IDS)
    )
    for wins in (70, 80)
)


def to(destination):
    return Delivery(Sink("test", Model, lambda _: destination, lambda *_: None), {})


def cleared(egress, policy=POLICY):
    write("egress.yaml", egress)
    return to("https://hub.example").clear(Dossier(compare(*RUNS, policy), RUNS))


def everything_in(dossier):
    return dossier.record.model_dump_json() + "".join(run.table.write_csv() for run in dossier.runs)


def test_without_a_policy_ids_and_scores_go_as_they_are(cli):
    dossier = Dossier(compare(*RUNS, POLICY), RUNS)

    assert everything_in(to("https://hub.example").clear(dossier)) == everything_in(dossier)


@pytest.mark.parametrize(
    ("destination", "is_allowed"),
    [
        ("https://hub.example/team", True),
        ("https://HUB.example:443/team/p/1", True),
        (Path("out/report.html"), True),
        ("https://hub.example/teams", False),
        ("https://hub.example/team/../other", False),
        ("https://hub.example/team/%2e%2e/other", False),
        ("https://hub.example.other.example/team", False),
        ("https://hub.example@other.example/team", False),
        ("http://hub.example/team", False),
        (Path("out/../report.html"), False),
    ],
)
def test_only_listed_destinations_are_allowed(cli, destination, is_allowed):
    write("egress.yaml", "destinations: [https://hub.example/team/, out]")

    if is_allowed:
        assert to(destination).destination == destination
    else:
        with pytest.raises(InputError, match="does not allow"):
            to(destination)


@pytest.mark.parametrize("text", ["destinations: []", "destinations:", "destination: [x]"])
def test_an_empty_or_misspelt_list_allows_nothing_even_from_a_subfolder(cli, monkeypatch, text):
    write("egress.yaml", text)
    Path("sub").mkdir()
    monkeypatch.chdir("sub")

    with pytest.raises(InputError):
        to("https://hub.example")


def test_a_withheld_criterion_leaves_no_trace_and_its_cases_stay_missing(cli):
    sent = cleared("withhold_criteria: [Undisclosed]")

    assert "undisclosed" not in everything_in(sent)
    assert sent.record.decisions == compare(*RUNS, POLICY).decisions
    assert sent.record.decisions[0].missing == 5
    assert [sent.local_ids[run.id] for run in sent.runs] == [run.id for run in RUNS]


@pytest.mark.parametrize("slip", ["undis", "undisclsed"])
def test_a_misspelt_criterion_is_not_let_out(cli, slip):
    with pytest.raises(InputError, match='Did you mean "undisclosed"'):
        cleared(f"withhold_criteria: [{slip}, some_other_suites]")


def test_what_a_result_rests_on_cannot_be_withheld(cli):
    write("egress.yaml", "withhold_criteria: [undisclosed]")
    selection = select({"a": RUNS[0]}, {"metric": "undisclosed", "direction": "maximize"}, POLICY)

    with pytest.raises(InputError, match="rests on"):
        to("https://hub.example").clear(Dossier(selection, RUNS[:1]))


@pytest.mark.parametrize("settings", [{}, {"group_by": r"^(PRIVATE\d+)-"}])
def test_hashed_ids_still_pair_and_group(cli, settings):
    local, sent = compare(*RUNS, POLICY | settings), cleared("case_ids: hashed", POLICY | settings)

    assert "PRIVATE" not in everything_in(sent)
    assert bounds(sent.record.metrics[1]) == pytest.approx(bounds(local.metrics[1]), abs=1e-9)
    assert sent.record.metrics[1].groups == local.metrics[1].groups


def test_hashes_depend_on_a_private_key(cli, monkeypatch):
    first, second = (cleared("case_ids: hashed").runs[0].id for _ in range(2))
    monkeypatch.setenv("OLOPROOF_EGRESS_KEY", "another")

    assert first == second != cleared("case_ids: hashed").runs[0].id
    assert Path(".oloproof/egress.key").stat().st_mode & 0o077 == 0


def test_a_pipeline_sends_only_what_is_cleared(cli):
    for name, run in zip("ab", RUNS, strict=True):
        write(f"job/{name}.csv", run)
    write("job/p.yaml", json.dumps(policy_of({"min": 0.99})))
    write("job/egress.yaml", "{case_ids: hashed, withhold_criteria: [undisclosed]}")
    sinks = [
        {"sink": name, "path": f"out.{name}"} for name in ("json", "markdown", "junit", "html")
    ]
    job = {
        "baseline": "a.csv",
        "candidate": {"source": "file", "path": "b.csv"},
        "policy": "p.yaml",
    }
    result = cli("pipeline", write("job/job.yaml", json.dumps(job | {"sinks": sinks})))
    texts = [Path("job", sink["path"]).read_text() for sink in sinks]

    assert result.exit_code == json.loads(texts[0])["gate"]["exit_code"] == 1
    assert not any("PRIVATE" in text or "undisclosed" in text for text in texts)


@pytest.mark.parametrize("name", ["release.yaml", "release.yml"])
def test_a_pipeline_that_names_no_policy_is_gated_by_the_one_beside_it(cli, name):
    write("job/a.csv", rows_of([0] * 30))
    job = write("job/job.yaml", "candidate: a.csv")
    assert cli("pipeline", job).exit_code == 0

    # None of 30 puts the upper bound at 1 - 0.025 ** (1 / 30) = 0.116, so 0.5 is ruled out.
    write(f"job/{name}", json.dumps(policy_of({"min": 0.5})))
    assert cli("pipeline", job).exit_code == 1
