"""Reading users' text files, and writing files whole or not at all."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TypeIs

from oloproof.errors import InputError, OloproofError, printable

MIB = 2**20
_LONGEST_NAME = 500


class Upload(NamedTuple):
    """A file that is already in memory, with the name that messages should call it by."""

    name: str
    data: bytes


File = str | os.PathLike[str] | Upload


def is_file(value: object) -> TypeIs[File]:
    return isinstance(value, str | os.PathLike | Upload)


def name_of(file: File) -> str:
    """Name a file for a message."""
    name = file.name if isinstance(file, Upload) else os.fspath(file)
    return printable(name if len(name) <= _LONGEST_NAME else f"…{name[-_LONGEST_NAME:]}")


def read_text(file: File, limit: int) -> str:
    """Read a Unicode text file of at most `limit` bytes."""
    data = file.data if isinstance(file, Upload) else _read_bytes(Path(file), limit)
    if len(data) > limit:
        raise _too_large(file, limit)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"{name_of(file)}, line {line}: this is not UTF-8 text. "
            'Save it as UTF-8; in a spreadsheet, choose "CSV UTF-8".'
        ) from None


def _read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size <= limit:
            with path.open("rb") as stream:
                # A pipe has no size to check beforehand.
                return stream.read() if path.is_file() else stream.read(limit + 1)
    except (OSError, ValueError) as error:
        problem = getattr(error, "strerror", "No file can have this name")
        raise InputError(f"{name_of(path)}: {problem}. Check the path.") from None
    raise _too_large(path, limit)


def _too_large(file: File, limit: int) -> InputError:
    return InputError(f"{name_of(file)}: over the limit of {limit // MIB:,} MiB. Make it smaller.")


def require_writable(path: Path) -> None:
    if not path.parent.is_dir() or path.is_dir():
        raise InputError(f"{name_of(path)}: cannot write here. Name a file in an existing folder.")


@contextmanager
def written_whole(path: Path, *, overwrite: bool = True) -> Iterator[Path]:
    """Give a path to write to, which becomes `path` only if the block ends well."""
    require_writable(path)
    if not overwrite and os.path.lexists(path):
        raise InputError(f"{name_of(path)} exists, and is never overwritten. Choose another name.")
    if path.exists() and not path.is_file():
        yield path  # A pipe or device, which renaming would replace.
        return
    aside = path.with_name(f".{secrets.token_hex(8)}.partial")
    try:
        yield aside
        with aside.open("rb+") as stream:
            os.fsync(stream.fileno())
        aside.replace(path)
    except OSError as error:
        raise OloproofError(f"{name_of(path)}: not written: {error.strerror or error}.") from None
    finally:
        if aside.exists():
            aside.unlink()
