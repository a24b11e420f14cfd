import os

import pytest

from tests.web.workspace.hosts import POSTGRES, Server, postgres_cluster


@pytest.fixture(scope="session")
def new_postgres():
    if POSTGRES is None:
        (pytest.fail if os.getenv("CI") else pytest.skip)("PostgreSQL is not installed")
    with postgres_cluster() as new_database:
        yield new_database


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def new_database(request, tmp_path_factory):
    """Make empty databases. Whatever uses this runs on both kinds."""
    if request.param == "postgresql":
        return request.getfixturevalue("new_postgres")
    return lambda: str(tmp_path_factory.mktemp("workspace") / "workspace.sqlite")


@pytest.fixture(scope="session")
def owner(new_database):
    """The first owner of a server that the tests share."""
    with Server(new_database(), "--uploads-per-minute", "100000") as server:
        yield server.first_owner()
        assert "Traceback" not in server.output()


@pytest.fixture
def project(owner):
    return owner.new_project()


@pytest.fixture
def connected(cli, project, monkeypatch):
    """The command line, set up to push to `project`."""
    monkeypatch.setenv("OLOPROOF_WORKSPACE", project.url)
    monkeypatch.setenv("OLOPROOF_TOKEN", project.token)
    return cli
