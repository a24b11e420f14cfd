import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from oloproof import Execution, Look, Store, read_scores
from tests.builders import rows_of, run_of, write


def names(cli, *flags):
    return [run["name"] for run in cli("runs", "list", "--json", *flags).json["runs"]]


def test_the_same_content_is_one_run_with_two_records(cli):
    first = cli("scores", "import", write("a.csv", rows_of([1, 0])), "--json").json["runs"][0]
    again = cli("scores", "import", write("b.jsonl", rows_of([1, 0])), "--tool", "acme", "--json")

    assert (first["reused"], again.json["runs"][0]["reused"]) == (False, True)
    assert "reused" in again.stderr
    history = cli("runs", "show", first["id"], "--json").json["history"]
    assert [(record["name"], record["tool"]) for record in history] == [("b", "acme"), ("a", None)]
    assert names(cli) == ["b"]


def test_a_run_goes_by_id_prefix_name_or_latest(cli):
    old, new = run_of([1]), run_of([0])
    Store.at().add([replace(old, name="night"), replace(new, name="night")])

    for reference, run in {
        old.id: old,
        old.id[:10]: old,
        old.id[4:10]: old,
        "night": new,
        "latest": new,
    }.items():
        assert run.id in cli("runs", "show", reference).stdout
    assert 'Did you mean "night"?' in cli("runs", "show", "nigt").stderr
    assert cli("runs", "show", "run_").exit_code == 2


def test_an_ambiguous_prefix_is_refused(cli):
    runs = [run_of([1] * cases) for cases in range(1, 18)]
    Store.at().add(runs)
    starts = [run.id[:5] for run in runs]

    assert "Give more of it" in cli("runs", "show", max(starts, key=starts.count)).stderr


def test_the_store_moves_and_ignores_itself(cli, monkeypatch):
    cli("scores", "import", write("a.csv", rows_of([1])), "--store", "there")
    monkeypatch.setenv("OLOPROOF_STORE", "there")

    assert names(cli) == ["a"]
    assert names(cli, "--store", "elsewhere") == []
    assert sorted(map(str, Path().iterdir())) == ["a.csv", "there"]
    assert Path("there/.gitignore").read_text() == "*\n"


@pytest.mark.parametrize(
    "arguments",
    [["good.csv", "bad.csv"], ["good.csv", "judged.csv"], ["good.csv", "--policy", "unfit.yaml"]],
)
def test_a_refused_import_stores_nothing(cli, arguments):
    write("good.csv", rows_of([1]))
    write("bad.csv", "case_id,criterion,passed\na,m,maybe\n")
    write("judged.csv", rows_of([1], judge="j"))
    write("unfit.yaml", "rules: [{id: r, metric: absent, min: 0.5}]")

    assert cli("scores", "import", *arguments).exit_code == 2
    assert not Path(".oloproof").exists()


def test_export_and_delete(cli):
    cli("scores", "import", write("a.csv", rows_of([1, None, 0])))
    cli("runs", "export", "a", "out.jsonl")
    cli("runs", "delete", "a")

    assert read_scores("out.jsonl").id == read_scores("a.csv").id
    assert names(cli) == list(Path(".oloproof/runs").iterdir()) == []


def test_importing_a_run_again_does_not_wash_out_its_early_stop(cli):
    Store.at().add([replace(run_of([1] * 9), execution=Execution(look=Look("p", 0.1, 91)))])

    assert "stopped early" in cli("scores", "import", write("a.csv", rows_of([1] * 9))).stderr


def test_a_newer_store_is_refused_untouched(cli):
    cli("scores", "import", write("a.csv", rows_of([1])))
    with closing(sqlite3.connect(".oloproof/index.sqlite")) as index:
        index.execute("PRAGMA user_version = 99")

    def snapshot():
        return {path: path.read_bytes() for path in Path(".oloproof").rglob("*.*")}

    before = snapshot()
    for result in (cli("runs", "list"), cli("scores", "import", write("b.csv", rows_of([0])))):
        assert (result.exit_code, "newer Oloproof" in result.stderr) == (2, True)
    assert snapshot() == before


def test_another_programs_file_is_left_alone(cli):
    write(".oloproof/store.sqlite", "theirs")
    cli("scores", "import", write("a.csv", rows_of([1])))

    assert names(cli) == ["a"]
    assert Path(".oloproof/store.sqlite").read_text() == "theirs"


@pytest.mark.parametrize("damage", ["cut", "flip", "swap", "remove"])
def test_a_damaged_run_is_never_decided_and_importing_mends_it(cli, damage):
    cli("scores", "import", write("a.csv", rows_of([0, 0, 1])), write("b.csv", rows_of([1] * 3)))
    ours, other = (Path(f".oloproof/runs/{read_scores(n).id}.parquet") for n in ("a.csv", "b.csv"))
    data = ours.read_bytes()
    ours.unlink()
    if damage != "remove":
        flipped = data[:4] + bytes(byte ^ 1 for byte in data[4:200]) + data[200:]
        ours.write_bytes({"cut": data[:-30], "flip": flipped, "swap": other.read_bytes()}[damage])
    result = cli("compare", "a", "b")

    assert (result.exit_code, "damaged" in result.stderr) == (5, True)
    assert cli("scores", "import", "a.csv").exit_code == cli("compare", "a", "b").exit_code == 0


def test_a_damaged_index_is_a_clear_error(cli):
    write(".oloproof/index.sqlite", "not a database" * 100)
    result = cli("runs", "list")

    assert (result.exit_code, "cannot be read" in result.stderr) == (5, True)
