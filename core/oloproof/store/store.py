"""The store: runs as Parquet files, selections as bundles, and one index over both."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from pathlib import Path

from oloproof.errors import InputError
from oloproof.files import written_whole
from oloproof.store import bundles, result_rows, run_rows
from oloproof.store.entries import ResultEntry, RunEntry
from oloproof.store.index import transaction
lazy from oloproof.api import Report, Selection
lazy from oloproof.dossier import Dossier
lazy from oloproof.judges.labels import LABELS_FILE, Labels
lazy from oloproof.scores.run import Run
lazy from oloproof.store.parquet import read_run, write_run

DEFAULT_FOLDER = Path(".oloproof")
_in_use: ContextVar[Path | None] = ContextVar("store", default=None)


@dataclass(frozen=True)
class Store:
    """A folder of runs and results. Many processes may share it, and a kill leaves it sound.

    A run is referred to by its ID, a unique prefix, its name or `latest`.
    """

    folder: Path

    @classmethod
    def at(cls, folder: str | os.PathLike[str] | None = None) -> Store:
        """Name a store: by default the one in use, else `OLOPROOF_STORE`, else `.oloproof`."""
        return cls(Path(folder or _in_use.get() or os.getenv("OLOPROOF_STORE") or DEFAULT_FOLDER))

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Make this the store that `Store.at()` gives to a source."""
        token = _in_use.set(self.folder)
        try:
            yield
        finally:
            _in_use.reset(token)

    @property
    def labels_file(self) -> Path:
        return Path(os.path.normpath(self.folder / "..")) / LABELS_FILE

    def labels(self) -> Labels:
        return Labels.read(self.labels_file) if self.labels_file.exists() else Labels()

    def create(self) -> None:
        """Make the store if it is not there. One from a newer release is refused untouched."""
        if Path.cwd().is_relative_to(self.folder.resolve()):
            raise InputError(
                "The store needs a folder of its own, since it keeps all in it out of Git. "
                "Name one, such as --store .oloproof."
            )
        with transaction(self.folder, write=True):
            (self.folder / "runs").mkdir(exist_ok=True)
            ignore = self.folder / ".gitignore"
            if not ignore.exists():
                with written_whole(ignore) as aside:
                    aside.write_text("*\n")

    def recognise(self, run: Run) -> Run:
        """Mark a run as reused if it is stored, and give it what is known of its execution."""
        with transaction(self.folder) as index:
            execution = run_rows.execution_of(index, run.id, run.execution)
            return replace(run, reused=run_rows.holds(index, run.id), execution=execution)

    def add(self, new: Sequence[Run]) -> None:
        """Store runs, all or none, each with a record of how it came about."""
        self.create()
        for run in new:
            write_run(run, self._path(run.id))
        with transaction(self.folder, write=True) as index:
            for run in new:
                # A delete may have come between the file and the lock.
                if not self._path(run.id).exists():
                    write_run(run, self._path(run.id))
                run_rows.insert(index, run)

    def load(self, reference: str) -> Run:
        entry = self.entry(reference)
        run = read_run(self._path(entry.id))
        return replace(run, name=entry.name, tool=entry.tool, execution=entry.execution)

    def entry(self, reference: str) -> RunEntry:
        """Look a run up without reading its scores."""
        with transaction(self.folder) as index:
            return run_rows.find(index, reference)

    def runs(self, limit: int | None = None, offset: int = 0) -> list[RunEntry]:
        """List runs, newest first, each with its newest record."""
        with transaction(self.folder) as index:
            return run_rows.newest(index, limit, offset)

    def history(self, run_id: str, limit: int | None = None) -> list[RunEntry]:
        """List every record of one run, newest first."""
        with transaction(self.folder) as index:
            return run_rows.history(index, run_id, limit)

    def delete(self, reference: str) -> str:
        """Delete a run and the reports on it, and return its ID. Labels stay."""
        run_id = self.entry(reference).id
        with transaction(self.folder, write=True) as index:
            for selection in result_rows.newest(index, "selection", run=run_id):
                raise InputError(
                    f"{run_id} is a candidate of the saved selection {selection.id}, which could "
                    f"not be made again without it. First: oloproof runs forget {selection.id}"
                )
            for report in result_rows.newest(index, "report", run=run_id):
                result_rows.delete(index, report.id)
            run_rows.delete(index, run_id)
        with transaction(self.folder, write=True) as index:
            if not run_rows.holds(index, run_id):
                self._path(run_id).unlink(missing_ok=True)
        return run_id

    def save(self, dossier: Dossier) -> str:
        """Keep a result on stored runs, which are then on record as decided under its policy."""
        with transaction(self.folder, write=True) as index:
            if isinstance(dossier.record, Selection):
                bundles.write_bundle(self.bundle_folder(dossier.record.id), dossier)
            return result_rows.insert(index, dossier)

    def results(
        self,
        kind: result_rows.Kind,
        limit: int | None = None,
        offset: int = 0,
        *,
        run: str | None = None,
    ) -> list[ResultEntry]:
        """List saved reports or selections, newest first; with `run`, those on that run's ID."""
        with transaction(self.folder) as index:
            return result_rows.newest(index, kind, limit, offset, run)

    def report(self, reference: str) -> Report:
        with transaction(self.folder) as index:
            return result_rows.report(index, result_rows.find(index, reference, "report"))

    def selection(self, reference: str) -> Selection:
        """Read a saved selection by its folder name, its digest, a unique prefix or `latest`."""
        return bundles.read_selection(self._bundle(reference))

    def bundle(self, reference: str) -> Dossier:
        """Read a saved selection with its runs and labels."""
        return bundles.read_bundle(self._bundle(reference), self.load)

    def forget(self, reference: str) -> str:
        """Delete a saved selection, and return its ID."""
        folder = self._bundle(reference)
        with transaction(self.folder, write=True) as index:
            result_rows.delete(index, folder.name)
        shutil.rmtree(folder, ignore_errors=True)
        return folder.name

    def bundle_folder(self, selection_id: str) -> Path:
        return self.folder / "bundles" / selection_id

    def _bundle(self, reference: str) -> Path:
        with transaction(self.folder) as index:
            return self.bundle_folder(result_rows.find(index, Path(reference).name, "selection"))

    def _path(self, run_id: str) -> Path:
        return self.folder / "runs" / f"{run_id}.parquet"
