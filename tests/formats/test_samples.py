"""What any release stored opens, whole, in this one."""

import shutil
from pathlib import Path

import pytest

from oloproof import Store, read_scores
from oloproof.store import bundles, index, parquet
from tests.builders import write
from tests.formats.make_sample import PASSES, POLICY, rows

SAMPLES = sorted(Path(__file__).parent.glob("v[0-9]*"))


@pytest.fixture(params=SAMPLES, ids=lambda path: path.name)
def store(cli, request):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)
    return Store.at("store")


def test_every_version_has_a_sample():
    newest = max(index.FORMAT, parquet.FORMAT, bundles.FORMAT)

    assert {path.name for path in SAMPLES} >= {f"v{number + 1}" for number in range(newest)}


def test_runs_keep_their_ids_scores_and_records(store):
    for name in PASSES:
        run, expected = store.load(name), read_scores(rows(name))

        assert (run.id, run.tool) == (expected.id, "simulation")
        assert run.table.equals(expected.table)


def test_reports_open(store):
    reports = [store.report(entry.id) for entry in store.results("report")]

    assert [report.gate and report.gate.verdict for report in reports] == ["ALLOW", None]
    assert reports[0].metrics[1].estimate == pytest.approx(0.1)


def test_the_bundle_is_made_again(store):
    saved = store.bundle("latest")
    again = saved.remade().record

    assert (again.id, again.selected) == (saved.record.id, "cheap")
    assert again.outcome == saved.record.outcome == "selected_lead_established"


def test_the_labels_still_validate_and_the_store_takes_new_runs(cli, store):
    write("new.csv", rows("dear")[1:])
    write("release.yaml", POLICY)
    result = cli("scores", "import", "new.csv", "--policy", "release.yaml", "--store", "store")

    assert (result.exit_code, len(store.runs())) == (0, 3)
