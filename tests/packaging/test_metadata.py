"""What keeps a stranger's package out, checked wherever a new package or page could break it."""

import configparser
import re
import shutil

import pytest
from hatchling.metadata.core import ProjectMetadata
from hatchling.plugin.manager import PluginManager
from packaging.requirements import Requirement

from oloproof import install_advice
from tests.packaging.environments import (
    OUR_NAMES,
    PACKAGES,
    ROOT,
    VERSION,
    commit_all,
    project_of,
    run,
)

ADAPTERS = {"braintrust", "deepeval", "inspect", "langfuse", "langsmith", "lm-eval", "promptfoo"}
# One of our names as a word of its own, with no path before it and no URL or local version after.
FROM_AN_INDEX = re.compile(
    r"(?<!Never run `)\b(?:pipx?|uv tool|uv) (?:install|add) (?:[^\n`#]* )?[\"']?"
    r"oloproof[\w-]*+(?:\[[\w,-]+\])?+(?! ?@|==[\w.]+\+|/)"
)


def requirements(root=ROOT):
    """What `oloproof` requires: by extra, and under None without any."""
    core = ProjectMetadata(str(root), PluginManager()).core
    listed = {None: core.dependencies, **core.optional_dependencies}
    return {extra: [Requirement(line) for line in lines] for extra, lines in listed.items()}


def test_there_is_an_extra_for_all_that_plain_oloproof_lacks():
    found = requirements()

    assert found.keys() == {None, "llm", "dask", "web", "all"} | ADAPTERS
    assert {each.name for each in found[None] + found["all"]} == OUR_NAMES - {"oloproof"}
    assert [(each.name, each.extras) for each in found["dask"]] == [("oloproof-runner", {"dask"})]
    assert "dask" in project_of(ROOT / "runner")["optional-dependencies"]


def test_a_checkout_points_at_its_own_folders():
    found = requirements()

    assert {each.url for each in found[None] + found["all"]} == {p.as_uri() for p in PACKAGES}


def test_pips_temporary_clone_points_at_its_origin_and_commit(tmp_path):
    clone = tmp_path / "pip-install-abc" / "oloproof_123"
    for folder in [ROOT, *PACKAGES]:
        (clone / folder.relative_to(ROOT)).mkdir(parents=True)
        shutil.copy(folder / "pyproject.toml", clone / folder.relative_to(ROOT))
    shutil.copy(ROOT / "hatch_build.py", clone)
    commit_all(clone)
    run("git", "remote", "add", "origin", "file:///srv/oloproof", cwd=clone)
    commit = run("git", "rev-parse", "HEAD", cwd=clone).stdout.strip()

    [web] = requirements(clone)["web"]

    assert web.url == f"git+file://localhost/srv/oloproof@{commit}#subdirectory=web"


@pytest.mark.parametrize("folder", PACKAGES, ids=lambda folder: folder.name)
def test_a_package_pins_its_siblings_to_a_version_that_no_index_can_serve(folder):
    project = project_of(folder)
    extras = project.get("optional-dependencies", {}).values()
    needed = [Requirement(line) for lines in [project["dependencies"], *extras] for line in lines]

    assert "+" in VERSION
    assert project["version"] == VERSION
    for sibling in (each for each in needed if each.name.startswith("oloproof")):
        assert sibling.name in OUR_NAMES - {"oloproof"}
        assert sibling.specifier == f"=={VERSION}"


def test_import_linter_watches_every_package():
    config = configparser.ConfigParser()
    config.read(ROOT / ".importlinter")
    modules = {path.parent.name for folder in PACKAGES for path in folder.glob("*/__init__.py")}

    assert set(config["importlinter"]["root_packages"].split()) == modules


def test_no_install_line_that_we_give_asks_an_index_for_our_names():
    sources = [path for folder in [*PACKAGES, ROOT / "docs"] for path in folder.rglob("*")]
    suffixes = {".md", ".py", ".yml", ".yaml", ".html"}
    texts = [path for path in [*ROOT.glob("*.md"), *sources] if path.suffix in suffixes]

    found = {path: FROM_AN_INDEX.findall(path.read_text("utf-8")) for path in texts}

    assert not {path: lines for path, lines in found.items() if lines}
    assert not FROM_AN_INDEX.search(install_advice("web"))


@pytest.mark.parametrize(
    "line", ["pip install oloproof", 'uv pip install -U "oloproof[web]"', "uv add oloproof-core"]
)
def test_such_a_line_would_be_noticed(line):
    assert FROM_AN_INDEX.search(line)
