"""Reads and checks a dataset, and keeps its cases on disk until they are wanted."""

import json
import tempfile
from array import array
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO, Any
from unicodedata import normalize

from oloproof import LINE, Columns, InputError, fault_list, printable, quoted, read_table

LONGEST_ID = 1024
LONGEST_LINE = 16 * 2**20
DEEPEST = 100

Case = dict[str, Any]

_COLUMNS = Columns(known=("id", "input", "expected"), required=("id", "input"), closed=False)
_NOT_AN_OBJECT = "this is not a JSON object. Write one whole object a line, with no outer list."


class Dataset:
    """A private copy of the cases, so that an edit during a run cannot change them."""

    def __init__(self, path: Path) -> None:
        self.ids: list[str] = []
        self.repeated_inputs = 0
        self._starts = array("Q")
        self._copy = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `close`)
        try:
            self._load(path, printable(str(path)))
        except BaseException:
            self.close()
            raise

    def __getitem__(self, position: int) -> Case:
        self._copy.seek(self._starts[position])
        case: Case = json.loads(self._copy.readline())
        return case

    def close(self) -> None:
        self._copy.close()

    def _load(self, path: Path, name: str) -> None:
        first_lines: dict[str, int] = {}
        inputs: set[int] = set()
        faults: list[str] = []
        total = 0
        for line, row in _rows(path, name):
            try:
                case = _checked(_parsed(row) if isinstance(row, str) else row)
                if (first := first_lines.setdefault(case["id"], line)) != line:
                    raise InputError(
                        f"case {quoted(case['id'])} is already on line {first}. "
                        "Give each case an id of its own."
                    )
            except InputError as fault:
                total += 1
                if len(faults) < 100:
                    faults.append(f"{name}, line {line}: {fault}")
            else:
                self.ids.append(case["id"])
                inputs.add(hash(repr(case["input"])))
                self._starts.append(self._copy.tell())
                self._copy.write(json.dumps(case).encode() + b"\n")
        self.repeated_inputs = len(self.ids) - len(inputs)
        if faults:
            raise InputError(fault_list(faults, total))
        if not self.ids:
            raise InputError(f"{name}: there are no cases. Add some, each with an id and an input.")


def _rows(path: Path, name: str) -> Iterator[tuple[int, Case | str]]:
    """Give each line's number with its text or, for CSV, its cells."""
    try:
        with path.open("rb") as file:
            encoding = json.detect_encoding(file.read(4))
        with path.open(encoding=encoding) as text:
            opens_object = text.read(1024).lstrip().startswith(("{", "["))
            if opens_object or path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
                text.seek(0)
                yield from _lines(text, name)
                return
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}. Check the project's `dataset`.") from None
    except UnicodeError:
        raise InputError(f"{name}: this is not UTF-8 text. Save it as UTF-8.") from None
    for cells in read_table(path, _COLUMNS).frame.iter_rows(named=True):
        line = cells.pop(LINE)
        yield line, {key: cell for key, cell in cells.items() if cell is not None}


def _lines(text: IO[str], name: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), start=1):
        if len(line) > LONGEST_LINE:
            raise InputError(
                f"{name}, line {number}: over the limit of {LONGEST_LINE // 2**20} MiB for a case. "
                "Put large content in a file, and its path in the input."
            )
        if line.strip():
            yield number, line


def _unique(pairs: list[tuple[str, Any]]) -> Case:
    mapping = dict(pairs)
    if len(mapping) < len(pairs):
        raise InputError("a key is there twice in one object. Remove one of the two.")
    return mapping


_decode = json.JSONDecoder(object_pairs_hook=_unique).decode


def _parsed(line: str) -> Case:
    try:
        row = _decode(line)
    except InputError:
        raise
    except ValueError, RecursionError:
        row = None
    if not isinstance(row, dict):
        raise InputError(_NOT_AN_OBJECT)
    if line.count("[") + line.count("{") > DEEPEST and _is_too_deep(row):
        raise InputError(f"this is nested more than {DEEPEST} deep. Flatten it.")
    if "id" in row and "input" in row:
        return row
    return _unique(
        [(key.lower() if key.lower() in _COLUMNS.known else key, row[key]) for key in row]
    )


def _is_too_deep(case: Case) -> bool:
    level: list[Any] = [case]
    for _ in range(DEEPEST):
        children = (child for v in level for child in (v.values() if isinstance(v, dict) else v))
        level = [child for child in children if isinstance(child, dict | list)]
    return bool(level)


def _checked(row: Case) -> Case:
    given = row.get("id")
    case_id = normalize("NFC", str(given).strip()) if type(given) in (str, int) else ""
    if not case_id or any("\ud800" <= char <= "\udfff" for char in case_id):
        raise InputError("this case has no `id`. Give it one, as text or a whole number.")
    if len(case_id) > LONGEST_ID:
        raise InputError(f"the id is over {LONGEST_ID:,} characters long. Shorten it.")
    if "input" not in row:
        raise InputError("this case has no `input`. Put what the system is to get under that key.")
    return row | {"id": case_id}
