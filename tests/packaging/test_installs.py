"""Each documented install, into an empty environment, with strangers' wheels on offer."""

import json
import shutil
import sys

import pytest

from tests.packaging.environments import (
    PACKAGES,
    ROOT,
    VERSION,
    Environment,
    commit_all,
    run,
    write_decoys,
)

PLAIN = ["core", "exact", "bootstrap", "runner", "basic", "html", "junit", "workspace"]

pytestmark = pytest.mark.parametrize(
    "installer", ["uv", pytest.param("pip", marks=pytest.mark.slow_install)]
)


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A repository holding the packages as they stand in the work tree, committed or not."""
    copy = tmp_path_factory.mktemp("checkout")
    for package in PACKAGES:
        ignore = shutil.ignore_patterns("__pycache__")
        shutil.copytree(package, copy / package.relative_to(ROOT), ignore=ignore)
    for file in ("pyproject.toml", "hatch_build.py", "Makefile", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / file, copy)
    commit_all(copy)
    return copy


@pytest.fixture(scope="module")
def dist(checkout):
    run("make", "dist", f"VENV={sys.prefix}", f"--assume-old={sys.prefix}/.uv", cwd=checkout)
    return checkout / "dist"


@pytest.fixture(scope="module")
def decoys(tmp_path_factory):
    return write_decoys(tmp_path_factory.mktemp("decoys"))


@pytest.fixture
def environment(tmp_path, installer):
    return Environment(tmp_path, installer)


def assert_ours_and_working(environment):
    expected = ["oloproof", *(f"oloproof-{name}" for name in [*PLAIN, "langfuse"])]
    assert environment.our_packages() == dict.fromkeys(expected, VERSION)

    environment.run("oloproof", "init", "--example", "second-opinion", "demo")
    files = ["demo/before.csv", "demo/after.csv", "--policy", "demo/statistics-only.yaml"]
    record = json.loads(
        environment.run("oloproof", "scores", "import", *files, "--json", exits=3).stdout
    )
    assert {decision["reason"] for decision in record["decisions"]} == {"interval_overlaps_zero"}


def test_from_a_checkout(environment, checkout, decoys):
    environment.install("--find-links", decoys, f"{checkout}[langfuse]")

    assert_ours_and_working(environment)


def test_from_a_git_url(environment, checkout, decoys):
    environment.install(
        "--find-links", decoys, f"oloproof[langfuse] @ git+file://localhost{checkout}"
    )

    assert_ours_and_working(environment)
    # A path into the installer's own clone would work once, and dangle in a cached wheel.
    [origin] = environment.folder.glob("venv/lib/*/*/oloproof_core-*/direct_url.json")
    assert json.loads(origin.read_text("utf-8"))["vcs_info"]["vcs"] == "git"


def test_from_wheels(environment, dist, decoys):
    links = ["--find-links", decoys, "--find-links", dist]
    environment.install(*links, f"oloproof[langfuse]=={VERSION}")

    assert_ours_and_working(environment)


def test_a_package_without_its_core_fails_rather_than_take_a_strangers(environment, dist, decoys):
    [wheel] = dist.glob("oloproof_junit-*.whl")

    failure = environment.install("--no-index", "--find-links", decoys, wheel, exits=1)

    assert "oloproof-core" in failure.stderr
    assert not environment.our_packages()


def test_the_decoys_do_catch_a_bare_name(environment, dist, decoys):
    environment.install("--no-index", "--find-links", decoys, "--find-links", dist, "oloproof")

    assert environment.our_packages() == {"oloproof": "99.0"}
