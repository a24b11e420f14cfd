"""Real processes that are killed, race each other, or run out of room or rights."""

import os
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from oloproof import Store, read_scores
from tests.builders import rows_of, write

IMPORT = ["scores", "import", "a.csv", "b.csv"]

# Dies, as if by SIGKILL, at the nth step that touches a file of the store or its index.
DIE_AT_STEP = """
import os, sqlite3
steps = iter(range({step}))
def step(*_):
    if next(steps, None) is None:
        os.kill(os.getpid(), 9)
def traced(*arguments, connect=sqlite3.connect, **options):
    index = connect(*arguments, **options)
    if arguments[0] != ":memory:":
        index.set_trace_callback(lambda sql: sql.startswith(STATEMENTS) and step())
    return index
sqlite3.connect = traced
STATEMENTS = ("CREATE TABLE results", "INSERT INTO origins", "COMMIT")
sys.addaudithook(lambda event, _: event == "os.rename" and step())
"""
# Root ignores permissions until it gives up its capabilities.
DROP_CAPABILITIES = """
from ctypes import CDLL, c_uint32
CDLL(None).capset((c_uint32 * 2)(0x20080522), (c_uint32 * 6)())
"""


def start(arguments, before="", **streams):
    code = f"import sys\n{before}\nfrom oloproof.cli.main import main\nmain()"
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.Popen([sys.executable, "-B", "-c", code, *arguments], text=True, **streams)


def finish(process):
    _, errors = process.communicate(timeout=200)
    return process.returncode, errors


def stored(folder=".oloproof"):
    """The IDs of the runs that the index names, each proved by reading it back."""
    store = Store.at(folder)
    return {store.load(entry.id).id for entry in store.runs()}


@pytest.fixture
def both(cli):
    files = write("a.csv", rows_of([1, 0] * 2000)), write("b.csv", rows_of([1] * 4000))
    return {read_scores(name).id for name in files}


def test_a_kill_at_any_step_leaves_both_runs_or_neither(cli, both):
    seen = []
    for step in count():
        folder = f"{step}.oloproof"
        code, _ = finish(
            start([*IMPORT, "--store", folder], DIE_AT_STEP.replace("{step}", str(step)))
        )
        if code == 0:
            break
        assert code == -9
        seen.append(stored(folder))
        assert cli(*IMPORT, "--store", folder).exit_code == 0
        assert stored(folder) == both

    assert {frozenset(state) for state in seen} == {frozenset(), frozenset(both)}


def test_eight_imports_at_once(both):
    own = [write(f"{index}.csv", rows_of([0] * (index + 1))) for index in range(8)]
    processes = [start(["scores", "import", "a.csv", name]) for name in own]

    assert [finish(process) for process in processes] == [(0, "")] * 8
    assert stored() == {read_scores(name).id for name in ["a.csv", *own]}
    assert len(Store.at().history(read_scores("a.csv").id)) == 8


@pytest.mark.parametrize("room", [100, 9000])
def test_a_full_disk_is_an_error_and_loses_nothing(cli, both, room):
    cli("scores", "import", write("old.csv", rows_of([1])))
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    code, errors = finish(start(IMPORT, limit))

    assert (code, errors.startswith("error: "), "Traceback" in errors) == (5, True, False)
    assert stored() == {read_scores("old.csv").id}
    assert not list(Path().rglob("*.partial"))


def test_a_read_only_store_can_be_asked_but_not_changed(cli, both):
    cli(*IMPORT)
    for path in [Path(".oloproof"), *Path(".oloproof").rglob("*")]:
        path.chmod(0o555)
    before = DROP_CAPABILITIES if os.geteuid() == 0 else ""
    code, errors = finish(start(IMPORT, before))

    assert (code, "error: " in errors, "Traceback" in errors) == (5, True, False)
    assert finish(start(["compare", "a", "b"], before)) == (0, "")


def test_a_closed_pipe_is_neither_a_verdict_nor_a_traceback(both):
    reading, writing = os.pipe()
    os.close(reading)
    results = [finish(start(arguments, stdout=writing)) for arguments in (IMPORT, ["--help"])]
    os.close(writing)

    assert results == [(5, "")] * 2
