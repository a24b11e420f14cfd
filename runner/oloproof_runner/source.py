"""The runner as the core sees it: one more score source."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import Field

from oloproof import Event, Model, ScoreSource
lazy from oloproof import Store
lazy from oloproof_runner.api import project_events
lazy from oloproof_runner.project import Project


class RunOptions(Model):
    """Runs a project file, reusing what it can."""

    project: Path = Field(description="The project file.")
    fresh: bool = Field(False, description="Call the system again for every case.")
    retry_failed: bool = Field(
        False, description="Call the system again where it failed. Reports say how many."
    )
    scheduler: str | None = Field(None, description="A Dask scheduler's address, to run cases on.")


def _read(options: RunOptions) -> Iterator[Event]:
    return project_events(Project.read(options.project), options, Store.at())


SOURCE = ScoreSource("project", RunOptions, _read, arguments=("project",))
