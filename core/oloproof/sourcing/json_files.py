"""Reads other tools' JSON files a piece at a time, building only the fields that are asked for."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Generic, Protocol, TypeVar

import msgspec

from oloproof.errors import InputError, printable

Shape = TypeVar("Shape")

WINDOW = 2**19
LARGEST_RECORD = 2**28
DEEPEST = 500


class Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


@contextmanager
def open_input(path: Path) -> Iterator[IO[bytes]]:
    """Open a file that the user named. If it cannot be read, that is bad input."""
    try:
        with path.open("rb", buffering=2**16) as stream:
            yield stream
    except OSError as error:
        raise InputError(
            f"{printable(str(path))} cannot be read: {error.strerror}. Check the path."
        ) from None


class JsonReader(Generic[Shape]):
    """Decodes one file's JSON into `shape`, usually a `msgspec.Struct`, and skips all other keys.

    `kind` says what the file should be, as in "a DeepEval test run". Errors quote nothing of it.
    """

    def __init__(self, shape: type[Shape], file: Path | str, kind: str) -> None:
        self._decoder = msgspec.json.Decoder(shape)
        self._shape = shape
        self._file = printable(str(file))
        self._kind = kind

    def decode(self, text: bytes, line: int = 1) -> Shape:
        """Decode one JSON value, which begins on `line` of the file."""
        try:
            return self._decoder.decode(text)
        except (ValueError, RecursionError):
            pass
        # Python writes a bare NaN and JavaScript half a surrogate pair. Only `json` reads those.
        try:
            return msgspec.convert(json.loads(text.rstrip()), self._shape)
        except json.JSONDecodeError as error:
            cause = "the JSON is malformed or cut short"
            line += error.lineno - 1
        except msgspec.ValidationError as error:
            # It names types and our own keys, never a value. Indexes count from a piece's start.
            cause = re.sub(r"\[\d+]", "[]", str(error))
        except RecursionError:
            cause = "the JSON is nested too deeply"
        except (ValueError, OverflowError):
            cause = "it is not UTF-8 text, or holds an endless number"
        raise self._fault(line, cause)

    def lines(self, stream: IO[bytes]) -> Iterator[tuple[int, bytes]]:
        """Give each line of JSON Lines that is not blank, with its number, ready to `decode`."""
        for line, text in enumerate(iter(partial(stream.readline, LARGEST_RECORD + 1), b""), 1):
            self._check_size(text, line)
            if not text.isspace():
                yield line, text

    def pieces(self, stream: Readable, depth: int) -> Iterator[Shape]:
        """Decode one long document as several short ones, each with the outline of the whole.

        Cuts fall between the items of an outermost list, at most `depth` brackets deep. So
        `{"a": 1, "b": [{}, {}], "c": 2}` may come as `{"a": 1, "b": [{}]}` and
        `{"b": [{}], "c": 2}`, and the keys of `shape` need defaults down to that depth.
        """
        text, line = b"", 1
        while block := stream.read(max(WINDOW, min(len(text), LARGEST_RECORD + 1 - len(text)))):
            text += block
            if len(text) >= WINDOW and (cut := self._last_cut(text, depth, line)):
                at, closing, opening = cut
                yield self.decode(text[:at].rstrip().removesuffix(b",") + closing, line)
                line += text.count(b"\n", 0, at) - opening.count(b"\n")
                text = opening + text[at:]
            self._check_size(text, line)
        yield self.decode(text, line)

    def _last_cut(self, text: bytes, depth: int, line: int) -> tuple[int, bytes, bytes] | None:
        """Find where the open list's last item starts, and what closes and reopens the list."""
        import numpy as np

        codes = np.frombuffer(text + b" ", np.uint8)
        is_quote = codes == ord('"')
        slashes = np.flatnonzero(codes == ord("\\"))
        order = np.arange(len(slashes))
        run = slashes - order  # The same throughout a run, in which every other one escapes.
        is_quote[slashes[(order - np.searchsorted(run, run)) % 2 == 0] + 1] = False
        quotes = np.flatnonzero(is_quote)

        curly = codes | 0x20  # Turns [ and ] into { and }.
        brackets = np.flatnonzero((curly == ord("{")) | (curly == ord("}")))
        brackets = brackets[np.searchsorted(quotes, brackets) % 2 == 0]
        opens = curly[brackets] == ord("{")
        levels = np.cumsum(np.where(opens, 1, -1))
        if levels.max(initial=0) > DEEPEST:
            raise self._fault(line, "the JSON is nested too deeply")

        closing = opening = b""
        for level in range(1, min(depth, levels[-1] if len(levels) else 0) + 1):
            at = int(brackets[opens & (levels == level)][-1])
            key = quotes[quotes < at][-2:]
            opening += text[key[0] if len(key) else at : at + 1]
            if text[at] == ord("["):
                items = brackets[opens & (levels == level + 1) & (brackets > at)]
                return (int(items[-1]), b"]" + closing, opening) if len(items) else None
            closing += b"}"
        return None

    def _check_size(self, text: bytes, line: int) -> None:
        if len(text) > LARGEST_RECORD:
            raise self._fault(line, f"one record is over the limit of {LARGEST_RECORD >> 20} MiB")

    def _fault(self, line: int, cause: str) -> InputError:
        return InputError(
            f"{self._file}, from line {line}: {cause}. "
            f"Give {self._kind}, whole and as the tool wrote it."
        )
