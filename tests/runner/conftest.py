import pytest

from tests.runner.projects import Folder


@pytest.fixture
def folder(tmp_path):
    """A project of three cases that lacks only its code, with the store in its usual place."""
    folder = Folder(tmp_path, tmp_path / ".oloproof")
    folder.cases(3)
    folder.project()
    return folder
