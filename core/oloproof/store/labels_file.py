"""Appends to the labels file: one process at a time, and all of an import or none of it."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from oloproof.errors import InputError
from oloproof.files import MIB, Upload, name_of, read_text, written_whole
from oloproof.judges.entries import Entry, encode_entry
from oloproof.judges.labels import SIZE_LIMIT, Labels
from oloproof.store.index import transaction
from oloproof.store.store import Store


class Appending(NamedTuple):
    """The labels so far, a time later than any among them, and the list to add entries to."""

    labels: Labels
    time: datetime
    new: list[Entry]


@contextmanager
def appending(store: Store) -> Iterator[Appending]:
    """Hold the labels file, and append the new entries if the block ends well."""
    path = store.labels_file.resolve()
    with _locked(store):
        old = read_text(path, SIZE_LIMIT).encode() if path.exists() else b""
        labels = Labels.read(Upload(name_of(store.labels_file), old))
        # Times settle which label stands, so a slow clock must not put a correction first.
        now = datetime.now(UTC)
        time = max(now, (labels.latest_time or now) + timedelta(microseconds=1))
        job = Appending(labels, time, [])
        yield job
        if not job.new:
            return
        lines = [old.removesuffix(b"\n")] if old else []
        data = b"\n".join([*lines, *map(encode_entry, job.new), b""])
        if len(data) > SIZE_LIMIT:
            raise InputError(
                f"{name_of(store.labels_file)} would pass its limit of {SIZE_LIMIT // MIB} MiB. "
                "Import fewer labels."
            )
        # A write in place could be cut short by a kill, and leave half of an import.
        with written_whole(path) as aside:
            aside.write_bytes(data)
            if old:
                shutil.copymode(path, aside)


@contextmanager
def _locked(store: Store) -> Iterator[None]:
    if sys.platform == "win32":
        with transaction(store.folder, write=True):
            yield
    else:
        import fcntl

        # The file is replaced on each write, and stores side by side share it: lock its folder.
        store.labels_file.parent.mkdir(parents=True, exist_ok=True)
        folder = os.open(store.labels_file.resolve().parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)
