"""How a pipeline or selection file names a run: a stored one, a file, a project or any source."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import PrivateAttr, ValidationInfo, model_validator

from oloproof.cli.deciding import Job
from oloproof.documents import Lines
from oloproof.errors import InputError
from oloproof.files import name_of
from oloproof.models import Model
from oloproof.plugins import installed_plugins
from oloproof.scores.read import Fetch
from oloproof.scores.run import Run

SCORES_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson")
PROJECT_SUFFIXES = (".yaml", ".yml")


class JobFile(Model):
    """A file whose parts plugins check later, and which so keeps its line numbers."""

    _lines: Lines = PrivateAttr()

    @model_validator(mode="after")
    def _keep_lines(self, info: ValidationInfo) -> JobFile:
        assert isinstance(info.context, Lines)
        self._lines = info.context
        return self

    def lines(self, *place: str | int) -> Lines:
        return self._lines.within(*place)


def prepare(entry: Any, lines: Lines, folder: Path, job: Job) -> Run | Fetch:
    """Load a stored run, or check a source's options, so that a typo costs no slow work."""
    keys = _spelt_out(entry) if isinstance(entry, str) else entry
    if isinstance(keys, dict) and keys.keys() == {"run"}:
        try:
            return job.load(str(keys["run"]))
        except InputError as error:
            raise InputError(f"{lines.at()}: {error}") from None
    if not isinstance(keys, dict) or not keys.keys() & {"source", "project", "path"}:
        raise InputError(
            f"{lines.at()}: name a run, a scores file or a project file, or write one of "
            "{run: ID}, {project: FILE} and {source: TOOL, ...}."
        )
    options = dict(keys)
    source = options.pop("source", "project" if "project" in options else "file")
    fetch = Fetch(installed_plugins().sources[str(source)], options, lines, folder)
    if isinstance(fetch.subject, Path) and not os.path.lexists(fetch.subject):
        raise InputError(f"{lines.at()}: there is no {name_of(fetch.subject)}. Check the path.")
    return fetch


def _spelt_out(entry: str) -> dict[str, str]:
    if entry.lower().endswith(PROJECT_SUFFIXES):
        return {"project": entry}
    return {"path" if entry.lower().endswith(SCORES_SUFFIXES) else "run": entry}


def gather(prepared: Sequence[Run | Fetch], job: Job) -> tuple[list[Run], list[Run]]:
    """Return all the runs, and those of them that did not come from the store."""
    runs = [job.fetch(item) if isinstance(item, Fetch) else item for item in prepared]
    return runs, [run for run in runs if run not in prepared]
