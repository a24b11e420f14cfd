"""A saved selection: a folder with the record, and the labels and run facts that it rests on."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Literal

from oloproof.errors import InputError
from oloproof.events import Execution
from oloproof.files import MIB, name_of, read_text, written_whole
from oloproof.models import Model
from oloproof.store.index import refuse_newer
lazy from oloproof.api import Selection
lazy from oloproof.dossier import Dossier
lazy from oloproof.judges.labels import Labels
lazy from oloproof.scores.run import Run

FORMAT = 1
_SIZE_LIMIT = 256 * MIB
_RECORD, _LABELS, _MANIFEST = "selection.json", "labels.jsonl", "bundle.json"


class _Manifest(Model):
    format: Literal[1] = 1
    executions: dict[str, Execution | None]


def write_bundle(folder: Path, dossier: Dossier) -> None:
    """Write the files. The bundle counts as saved only once the index names it."""
    selection = dossier.record
    assert isinstance(selection, Selection)
    runs = zip(selection.candidates, dossier.runs, strict=True)
    manifest = _Manifest(executions={candidate.name: run.execution for candidate, run in runs})
    contents = {
        _RECORD: selection.model_dump_json(indent=2),
        _LABELS: dossier.labels.about(s.evaluator for s in selection.evaluators).text(),
        _MANIFEST: manifest.model_dump_json(indent=2),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in contents.items():
        with written_whole(folder / name) as aside:
            aside.write_text(text, encoding="utf-8")


def read_selection(folder: Path) -> Selection:
    return _read(folder)[1]


def read_bundle(folder: Path, load_run: Callable[[str], Run]) -> Dossier:
    manifest, selection = _read(folder)
    runs = (
        replace(load_run(c.run), name=c.name, execution=manifest.executions.get(c.name))
        for c in selection.candidates
    )
    return Dossier(selection, tuple(runs), Labels.read(folder / _LABELS))


def _read(folder: Path) -> tuple[_Manifest, Selection]:
    texts = [read_text(folder / name, _SIZE_LIMIT) for name in (_MANIFEST, _RECORD)]
    try:
        refuse_newer(json.loads(texts[0])["format"], FORMAT, folder)
        return _Manifest.model_validate_json(texts[0]), Selection.model_validate_json(texts[1])
    except InputError:
        raise
    except ValueError, LookupError, TypeError, RecursionError:
        raise InputError(f"{name_of(folder)} is damaged. Run `select --save` again.") from None
