"""A stranger's plugin works with no change to the core, and a faulty one is contained."""

import json
import shutil
import sys

import pytest

from oloproof import installed_plugins
from oloproof.testing import ConformanceError, check_source
from tests.packaging.environments import ROOT, Environment, run, write_decoys

SCORES = "case_id,criterion,passed\nq1,ok,true\nq2,ok,false\n"
EXAMPLE = ROOT / "core/oloproof/examples/plugin"
SOURCE = (EXAMPLE / "oloproof_testsuite.py").read_text("utf-8")
IMPORT_REPORT = ["scores", "import", "--from", "testsuite", EXAMPLE / "tests/report.xml"]
SDKS = {"braintrust", "deepeval", "inspect_ai", "langfuse", "langsmith", "lm_eval", "openai"}
SERVERS = {"dask", "distributed", "fastapi", "httpx", "httpx2", "requests", "sqlalchemy"}


def test_the_example_installs_in_a_fresh_environment_and_imports_scores(tmp_path):
    environment = Environment(tmp_path)
    links = ["--find-links", write_decoys(tmp_path)]
    environment.install(*links, ROOT / "core", ROOT / "methods/exact", "pytest")
    ours = environment.our_packages()

    environment.run("oloproof", "init", "--example", "plugin", "mine")
    environment.install(*links, "./mine")

    assert environment.our_packages() == ours
    assert "oloproof-testsuite" in environment.run("oloproof", "plugins").stdout
    [metric] = json.loads(environment.run("oloproof", *IMPORT_REPORT, "--json").stdout)["metrics"]
    assert (metric["n"], metric["missing"]) == (3, 1)
    assert "3 passed" in environment.run("pytest", "mine").stdout


def test_the_example_alone_takes_no_core_from_an_index(tmp_path):
    environment = Environment(tmp_path)
    shutil.copytree(EXAMPLE, tmp_path / "mine")

    failure = environment.install("--find-links", write_decoys(tmp_path), "./mine", exits=1)

    assert "oloproof-core" in failure.stderr
    assert not environment.our_packages()


@pytest.fixture
def add_plugin(cli, tmp_path, monkeypatch):
    """Lay a plugin out in the current folder as an installer would, and have it found."""
    (tmp_path / "scores.csv").write_text(SCORES)
    modules = []

    def add(distribution, source):
        modules.append(module := distribution.replace("-", "_"))
        info = tmp_path / f"{module}-1.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {distribution}\nVersion: 1\n")
        (info / "entry_points.txt").write_text(f"[oloproof]\ntestsuite = {module}\n")
        (tmp_path / f"{module}.py").write_text(source, "utf-8")
        monkeypatch.syspath_prepend(tmp_path)
        installed_plugins.cache_clear()

    yield add
    installed_plugins.cache_clear()
    for module in modules:
        sys.modules.pop(module, None)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("import an_sdk_that_is_absent", "an_sdk_that_is_absent"),
        ("raise SystemExit('no licence')", "no licence"),
        (SOURCE.replace("oloproof_score_sources", "oloproof_sources"), "oloproof_sources"),
        (SOURCE.replace("return [ScoreSource(", "return [dict("), "must return ScoreSource"),
    ],
    ids=["absent dependency", "exit on import", "misspelt hook", "wrong type"],
)
def test_a_broken_plugin_breaks_only_what_needs_it(add_plugin, cli, source, cause):
    add_plugin("acme-broken", source)

    needing = cli(*IMPORT_REPORT)

    assert needing.exit_code == 5
    for message in (needing.stderr, cli("plugins").stdout):
        assert "acme-broken" in message
        assert cause in message
    assert cli("scores", "import", "scores.csv").exit_code == 0


def test_a_name_offered_twice_is_refused_naming_both(add_plugin, cli):
    add_plugin("acme-one", SOURCE)
    add_plugin("acme-two", SOURCE)

    needing = cli(*IMPORT_REPORT)

    assert needing.exit_code == 5
    for message in (needing.stderr, cli("plugins").stdout):
        assert "acme-one and acme-two" in message
    assert cli("scores", "import", "scores.csv").exit_code == 0


def test_the_kit_catches_a_library_that_every_command_would_load(add_plugin):
    add_plugin("acme-heavy", f"import rich\n{SOURCE}")

    with pytest.raises(ConformanceError, match=r"Every command would load \['rich'\]"):
        check_source("testsuite")


def test_no_vendor_sdk_is_imported_unless_it_is_used(tmp_path):
    (tmp_path / "scores.csv").write_text(SCORES)
    script = """
import sys
from oloproof.cli.main import run
for command in ("--help", "scores import scores.csv", "scores export --help", "plugins"):
    assert run(command.split()) == 0
print(*sys.modules)
"""

    output = run(sys.executable, "-c", script, cwd=tmp_path).stdout
    imported = set(output.splitlines()[-1].split())

    assert {"oloproof_braintrust", "oloproof_langfuse", "oloproof_langsmith"} <= imported
    assert not imported & (SDKS | SERVERS)
