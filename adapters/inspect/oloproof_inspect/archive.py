"""Streams the members of an .eval log, which is a zip file."""

import copy
import struct
import zlib
from collections.abc import Iterator
from compression import zstd
from contextlib import contextmanager
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from oloproof import InputError

_ZIP_ZSTANDARD = 93
# Real logs unpack to about ten times their size. A zip bomb needs far more.
_MOST_GROWTH = 200
_ALWAYS_ALLOWED = 2**24
_DAMAGE = (
    *(BadZipFile, zlib.error, zstd.ZstdError, struct.error),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


class Archive:
    """A zip file whose members are checked as they are read. Of two with one name, the later."""

    def __init__(self, stream: IO[bytes], file: str) -> None:
        self._file = file
        self._allowance = max(_ALWAYS_ALLOWED, _MOST_GROWTH * stream.seek(0, 2))
        with _refusing_damage(file):
            self._zip = ZipFile(stream)
        self.members = {info.filename: info for info in self._zip.infolist()}

    def open(self, name: str) -> Member:
        info = self.members[name]
        self._allowance -= info.file_size
        if self._allowance < 0:
            raise InputError(
                f"{self._file} unpacks to over {_MOST_GROWTH} times its size, which is the limit. "
                "If you trust it, use `inspect log convert --to json` and give that file."
            )
        with _refusing_damage(self._file):
            return Member(self._unpack(info), info, self._file)

    def _unpack(self, info: ZipInfo) -> IO[bytes] | zstd.ZstdFile:
        if info.compress_type in (ZIP_STORED, ZIP_DEFLATED):
            return self._zip.open(info)
        if info.compress_type != _ZIP_ZSTANDARD:
            raise BadZipFile
        # Inspect writes a large member as several frames, and `zipfile` reads one at most.
        # So take the packed bytes as if they were stored; Member checks what they unpack to.
        packed = copy.copy(info)
        packed.compress_type, packed.file_size = ZIP_STORED, info.compress_size
        del packed.CRC
        return zstd.ZstdFile(self._zip.open(packed))


class Member:
    """A member's bytes, which must have the size and checksum that the zip file lists."""

    def __init__(self, stream: IO[bytes] | zstd.ZstdFile, info: ZipInfo, file: str) -> None:
        self._stream = stream
        self._info = info
        self._file = file
        self._size = self._checksum = 0

    def read(self, size: int, /) -> bytes:
        with _refusing_damage(self._file):
            block = self._stream.read(size)
            self._size += len(block)
            self._checksum = zlib.crc32(block, self._checksum)
            if self._size > self._info.file_size or (
                not block and self._checksum != self._info.CRC
            ):
                raise BadZipFile
        return block


@contextmanager
def _refusing_damage(file: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE:
        raise InputError(
            f"{file} is damaged or cut short. Copy the log again once Inspect has finished."
        ) from None
