"""Reads other tools' JSON files a piece at a time, building only the fields that are asked for."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Protocol

import msgspec
import numpy as np

from oloproof.errors import InputError, printable

WINDOW = 2**17
LARGEST_RECORD = 2**28
DEEPEST = 500
_TOO_DEEP = "the JSON is nested too deeply"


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


class JsonReader[Shape]:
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
        except ValueError, RecursionError:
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
            cause = _TOO_DEEP
        except ValueError, OverflowError:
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
            if len(text) >= WINDOW:
                layout = _Layout(text)
                if layout.levels.max(initial=0) > DEEPEST:
                    raise self._fault(line, _TOO_DEEP)
                if cut := layout.last_cut(depth):
                    comma, closing, opening = cut
                    yield self.decode(b"".join((memoryview(text)[:comma], closing)), line)
                    line += layout.line_breaks(comma) - opening.count(b"\n")
                    text = opening + text[comma + 1 :]
            self._check_size(text, line)
        yield self.decode(text, line)

    def _check_size(self, text: bytes, line: int) -> None:
        if len(text) > LARGEST_RECORD:
            raise self._fault(line, f"one record is over the limit of {LARGEST_RECORD >> 20} MiB")

    def _fault(self, line: int, cause: str) -> InputError:
        return InputError(
            f"{self._file}, from line {line}: {cause}. "
            f"Give {self._kind}, whole and as the tool wrote it."
        )


class _Layout:
    """Where a text's strings and brackets are, found with no Python loop over its bytes."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        self._codes = codes = np.frombuffer(text, np.uint8)
        is_quote = codes == ord('"')
        slashes = np.flatnonzero(codes[:-1] == ord("\\"))
        order = np.arange(len(slashes))
        # In a run of backslashes, the first, third and so on each escape the next byte.
        run_start = np.maximum.accumulate(order * (np.diff(slashes, prepend=-1) > 1))
        is_quote[slashes[(order - run_start) & 1 == 0] + 1] = False
        self._quotes = np.flatnonzero(is_quote)

        curly = codes | 0x20  # Turns [ and ] into { and }.
        is_bracket = curly == ord("{")
        is_bracket |= curly == ord("}")
        brackets = np.flatnonzero(is_bracket)
        self._brackets = brackets[np.searchsorted(self._quotes, brackets) & 1 == 0]
        self._opens = curly[self._brackets] == ord("{")
        self.levels = np.cumsum(np.where(self._opens, 1, -1))

    def last_cut(self, depth: int) -> tuple[int, bytes, bytes] | None:
        """Find the comma before the open list's last item, and what closes and reopens the list."""
        closing = opening = b""
        for level in range(1, min(depth, self.levels[-1:].sum()) + 1):
            start = self._last_opened(level)
            key = self._quotes[: np.searchsorted(self._quotes, start)][-2:]
            opening += self._text[key[0] if len(key) else start : start + 1]
            if opening.endswith(b"["):
                comma = self._text.rfind(b",", start, self._last_opened(level + 1))
                return (comma, b"]" + closing, opening) if comma > 0 else None
            closing += b"}"
        return None

    def line_breaks(self, end: int) -> int:
        return int(np.count_nonzero(self._codes[:end] == ord("\n")))

    def _last_opened(self, level: int) -> int:
        return int(self._brackets[self._opens & (self.levels == level)].max(initial=0))
