"""A result is reused while all that made it is unchanged, and never otherwise."""

import os
import py_compile
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from oloproof import InputError, OloproofError
from tests.runner.projects import VALUE, Folder, values_of, wait_for


def answering(expression, prelude=""):
    return (
        "import functools, glob, importlib, os, sqlite3\nfrom pathlib import Path\n"
        f"{prelude}\ndef answer(n):\n    count(n)\n    return {expression}\n"
    )


OPTIONAL = "try:\n    from extra import N\nexcept ImportError:\n    N = 1"
DATABASE = "db = sqlite3.connect('kb.db')"
WRITE_DEFAULT = (
    "if not os.path.exists('own'):\n    os.mkdir('own')\n    Path('own/n').write_text('1')"
)
READ_ONCE = "read = functools.cache(lambda: int(Path('prompt.txt').read_text()))"
# Each: what the system returns, what comes before it, the files at first, and the edit.
EDITS = {
    "helper": ("helper.N", "import helper", {"helper.py": "N = 1"}, {"helper.py": "N = 2"}),
    "lazy import": ("N", "lazy from lib import N", {"lib.py": "N = 1"}, {"lib.py": "N = 2"}),
    "late import": (
        "importlib.import_module('pkg.deep').N",
        "",
        {"pkg/deep.py": "N = 1"},
        {"pkg/deep.py": "N = 2"},
    ),
    "prompt kept by the first case": (
        "read()",
        READ_ONCE,
        {"prompt.txt": "1"},
        {"prompt.txt": "2"},
    ),
    "file that was absent": ("1 + Path('on').exists()", "", {}, {"on": ""}),
    "file that failed to open": (
        "N",
        "try:\n    N = int(open('n').read())\nexcept OSError:\n    N = 1",
        {},
        {"n": "2"},
    ),
    "module that was absent": ("N", OPTIONAL, {}, {"extra.py": "N = 2"}),
    "package that shadows a module": (
        "helper.N",
        "import helper",
        {"helper.py": "N = 1"},
        {"helper/__init__.py": "N = 2"},
    ),
    "default that it wrote itself": (
        "int(open('own/n').read())",
        WRITE_DEFAULT,
        {},
        {"own/n": "2"},
    ),
    "listing": ("len(glob.glob('docs/*'))", "", {"docs/a": ""}, {"docs/b": ""}),
    "size": ("os.path.getsize('data')", "", {"data": "x"}, {"data": "xx"}),
}


@pytest.mark.parametrize(("expression", "prelude", "before", "after"), EDITS.values(), ids=EDITS)
def test_an_edit_reruns_the_system(folder, expression, prelude, before, after):
    folder.code(answering(expression, prelude))
    for name, text in before.items():
        folder.write(name, text)
    assert (folder.values(), folder.calls()) == ([1, 1, 1], 3)

    folder.write("unrelated.txt", "")
    assert (folder.values(), folder.calls()) == ([1, 1, 1], 0)

    for name, text in after.items():
        folder.write(name, text)
    assert (folder.values(), folder.calls()) == ([2, 2, 2], 3)


def test_an_edit_that_bytecode_would_miss_counts_and_can_be_undone(folder):
    folder.code(answering("1"))
    source = folder.path / "agent.py"
    py_compile.compile(source)
    stamp = source.stat().st_mtime_ns
    assert folder.values() == [1, 1, 1]

    folder.code(answering("2"))
    os.utime(source, ns=(stamp, stamp))
    run = folder.run()
    assert "Nothing was reused, because agent.py changed." in run.notes
    assert (folder.values(), folder.calls()) == ([2, 2, 2], 6)

    folder.code(answering("1"))
    assert (folder.values(), folder.calls()) == ([1, 1, 1], 0)


@pytest.mark.parametrize("lookup", ["os.getenv", "os.environ.copy().get", "dict(os.environ).get"])
def test_a_variable_counts_even_if_unset_or_copied(folder, monkeypatch, lookup):
    folder.code(answering(f"len({lookup}('AGENT_KEY', ''))"))
    assert (folder.values(), folder.calls()) == ([0, 0, 0], 3)

    monkeypatch.setenv("AGENT_KEY", "sk-hidden")
    assert (folder.values(), folder.calls()) == ([9, 9, 9], 3)

    monkeypatch.setenv("OLDPWD", "elsewhere")
    assert (folder.values(), folder.calls()) == ([9, 9, 9], 0)
    assert not any(b"sk-hidden" in file.read_bytes() for file in folder.store.glob("*.*"))


def test_what_libraries_do_in_passing_does_not_prevent_reuse(folder, monkeypatch):
    folder.code("""
        import importlib.metadata, logging.handlers, os, platform, tempfile, urllib.request
        from pathlib import Path

        urllib.request.getproxies(), platform.processor(), importlib.metadata.entry_points()
        if not os.path.exists("logs"):
            os.makedirs("logs")
        logging.root.addHandler(logging.handlers.RotatingFileHandler("logs/log", maxBytes=10**6))

        def answer(n):
            count(n)
            logging.error("a line")
            Path("draft").write_text(str(n))
            Path("draft").read_text()
            os.remove("draft")
            with tempfile.TemporaryDirectory() as scratch, tempfile.NamedTemporaryFile() as other:
                Path(scratch, "n").write_text(str(n))
                return int(Path(scratch, "n").read_text() + Path(other.name).read_text())
    """)
    assert (folder.values(), folder.calls()) == ([0, 1, 2], 3)

    monkeypatch.setenv("UNRELATED", "1")
    folder.write("report.html", "")
    assert (folder.values(), folder.calls()) == ([0, 1, 2], 0)


def test_a_database_counts(folder):
    def store(value):
        database.execute("INSERT INTO t VALUES (?)", (value,))

    folder.code(answering("db.execute('SELECT max(n) FROM t').fetchone()[0]", DATABASE))
    with closing(sqlite3.connect(folder.path / "kb.db", isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t (n);")
        store(1)
        assert folder.values() == [1, 1, 1]
        store(2)
        assert folder.values() == [2, 2, 2]


def test_a_package_counts_by_its_version(folder, monkeypatch):
    folder.write("site/sdk.py", "N = 1")
    release = folder.write("site/sdk-1.0.dist-info/RECORD", "sdk.py,,\n").parent
    monkeypatch.setenv("PYTHONPATH", str(folder.path / "site"))
    folder.code(answering("sdk.N", "import sdk"))
    folder.run()

    release.rename(release.with_name("sdk-1.1.dist-info"))

    assert "Nothing was reused, because the package sdk changed." in folder.run().notes
    assert folder.calls() == 6


def test_a_package_reinstalled_as_the_same_version_counts(folder, monkeypatch):
    record = "site/sdk-1.0.dist-info/RECORD"
    folder.write("site/sdk.py", "N = 1")
    folder.write(record, "sdk.py,sha256=before,5\n")
    monkeypatch.setenv("PYTHONPATH", str(folder.path / "site"))
    folder.code(answering("sdk.N", "import sdk"))
    folder.run()

    folder.write(record, "sdk.py,sha256=after,5\n")

    assert "Nothing was reused, because the package sdk changed." in folder.run().notes
    assert folder.calls() == 6


def test_a_change_is_told_against_the_last_run_and_not_one_that_was_undone(folder):
    folder.code(answering("int(open('a').read() + open('b').read())"))
    for a, b in ("11", "21", "11", "12"):
        folder.write("a", a)
        folder.write("b", b)
        run = folder.run()

    assert "Nothing was reused, because b changed." in run.notes


def test_a_reused_failure_says_how_to_try_again(folder):
    folder.code(answering("1 // n"))
    hint = "The failure of 1 case is from an earlier run."

    assert [any(hint in note for note in folder.run().notes) for _ in range(2)] == [False, True]


def test_only_new_and_changed_cases_are_called(folder):
    folder.code(answering("n"))
    folder.run()
    folder.calls()

    folder.cases(5)
    cases = folder.path / "cases.jsonl"
    cases.write_text(cases.read_text().replace('"input": 1', '"input": 70'))
    run = folder.run()

    assert folder.logged() == ["70", "3", "4"]
    assert run.notes[0].startswith("Called the system for 3 cases; reused 2, up to ")


def test_config_counts_and_fresh_ignores_what_is_kept(folder):
    folder.code("def answer(n, config):\n    count(n)\n    return config.pop('n')")
    folder.project(config={"n": 1})
    assert folder.values() == [1, 1, 1]
    folder.project(config={"n": 2})
    assert (folder.values(), folder.calls()) == ([2, 2, 2], 6)
    assert (folder.values(fresh=True), folder.calls()) == ([2, 2, 2], 3)


def test_same_named_modules_in_two_folders_do_not_mix(tmp_path):
    checked = {"type": "python", "criterion": "value", "callable": "checks:add", "scale": [0, 99]}
    folders = [Folder(tmp_path / name, tmp_path / "store") for name in "ab"]
    for number, folder in enumerate(folders, start=1):
        folder.cases(1)
        folder.project([checked])
        folder.code(answering("helper.N", "import helper"))
        folder.write("helper.py", f"N = {number}")
        folder.write("checks.py", "import helper\nadd = lambda _, output: output + 10 * helper.N")

    assert [folder.values() for folder in folders * 2] == [[11], [22], [11], [22]]


def test_results_made_across_an_edit_are_not_reused_even_if_it_is_undone(folder):
    def edit_while_running():
        for calls, text in ((2, "22"), (3, "1")):
            wait_for(lambda calls=calls: len(folder.logged()) == calls)
            folder.write("prompt.txt", text)
            pipe.write_text("go on")

    folder.write("prompt.txt", "1")
    os.mkfifo(pipe := folder.path / "pipe")
    folder.code(answering("int((n and open('pipe').read(), open('prompt.txt').read())[1])"))
    with ThreadPoolExecutor() as editor:
        editor.submit(edit_while_running)
        run = folder.run()
    assert values_of(run) == [1, 22, 1]
    assert run.notes[-1].startswith("During the run prompt.txt changed")

    folder.calls()
    folder.cases(1)
    assert (folder.values(), folder.calls()) == ([1], 1)


@pytest.mark.parametrize(
    "start",
    ["os.system('true')", "multiprocessing.get_context('spawn').Process(target=int).start()"],
)
def test_a_callable_that_starts_processes_needs_a_version(folder, start):
    folder.cases(1)
    folder.code(answering("1", f"import multiprocessing\n{start}"))
    folder.run()
    assert "`version`" in folder.run().notes[-1]
    assert folder.calls() == 2

    folder.project(version="1")
    folder.run()
    folder.run()
    assert folder.calls() == 1


def test_a_command_is_reused_under_a_version_until_what_it_depends_on_changes(folder):
    folder.cases(1)
    folder.write("data/deep/n", "1")
    command = ["sh", "-c", "echo >> calls.log; cat data/deep/n"]
    folder.project(command=command)
    assert (folder.values(), folder.values(), folder.calls()) == ([1], [1], 2)

    folder.project(command=command, version="1", depends_on=["data"])
    assert (folder.values(), folder.values(), folder.calls()) == ([1], [1], 1)

    folder.write("data/deep/n", "2")
    assert folder.values() == [2]


def test_a_commands_script_counts_though_its_version_is_unchanged(folder):
    folder.cases(1)
    folder.write("calls.log", "")
    folder.project(command=["sh", "-e", "agent.sh", "--log", "calls.log"], version="1")
    for number in (1, 2):
        folder.write("agent.sh", f"echo >> $2; echo {number}")
        assert (folder.values(), folder.values()) == ([number], [number])

    assert folder.calls() == 2


def test_a_value_off_its_scale_is_refused_and_rescored_without_a_call(folder):
    folder.code(answering("n * 40"))
    folder.project([VALUE | {"scale": [0, 10]}])
    with pytest.raises(
        InputError, match=r'line 5: "value" must be within 0\.\.10, but is 40 to 80'
    ):
        folder.run()
    assert folder.calls() == 3

    folder.project()
    assert (folder.values(), folder.calls()) == ([0, 40, 80], 0)


def test_a_judges_scores_are_kept_and_its_failures_tried_again(folder, monkeypatch):
    folder.code(answering("n"))
    folder.project([{"type": "python", "criterion": "value", "callable": "checks:check"}])
    folder.write("checks.py", "import sys\ndef check(case, output): return sys.judge(output)")
    judged = []

    monkeypatch.setattr(sys, "judge", lambda n: 1 / n > 0, raising=False)
    assert folder.values() == [None, 1, 1]

    monkeypatch.setattr(sys, "judge", lambda n: bool(judged.append(n)))
    assert (folder.values(), judged, folder.calls()) == ([0, 1, 1], [0], 3)


def test_a_file_of_results_from_a_newer_release_is_refused_untouched(folder):
    folder.code(answering("n"))
    folder.run()
    file = folder.store / "outputs.sqlite"
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 2")
    before = file.read_bytes()

    with pytest.raises(OloproofError, match="newer Oloproof"):
        folder.run()
    assert file.read_bytes() == before
