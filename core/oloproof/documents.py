"""Reads a YAML file into a model, placing each fault on its line."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from oloproof.errors import InputError, fault_list, printable, quoted
from oloproof.files import MIB, File, name_of, read_text
from oloproof.models import folded

SIZE_LIMIT = MIB
VALUE_LIMIT = 300_000
DEPTH_LIMIT = 40

Place = tuple[str | int, ...]

# YAML 1.1 reads `no` as false, `010` as eight and `1e-3` as text. These are YAML 1.2's meanings.
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,30})")
_DECIMAL = re.compile(r"[-+]?(\.[0-9]+|(0|[1-9][0-9]*)(\.[0-9]*)?)([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class Lines:
    """Where each key of a file stands."""

    name: str
    numbers: dict[Place, int] = field(default_factory=dict)

    def within(self, *place: str | int) -> Lines:
        """Narrow to the keys under one key."""
        place, depth = tuple(map(_step, place)), len(place)
        inside = {keys[depth:]: n for keys, n in self.numbers.items() if keys[:depth] == place}
        return Lines(self.name, inside)

    def at(self, *place: str | int) -> str:
        """Name the file, and the line of a key or of its nearest parent."""
        known: Place = ()
        for step in place:
            # pydantic adds steps of its own, such as the branch of a union.
            if (*known, _step(step)) in self.numbers:
                known = (*known, _step(step))
        return f"{self.name}, line {self.numbers[known]}" if known in self.numbers else self.name


def read_document[Document: BaseModel](file: File, model: type[Document]) -> Document:
    """Read a YAML file. A model's validators find its `Lines` in their context."""
    lines = Lines(name_of(file))
    data = _parse(read_text(file, SIZE_LIMIT), lines)
    if not isinstance(data, dict):
        raise InputError(f"{lines.name}: expected `key: value` lines. See the manual for the keys.")
    try:
        return model.model_validate(data, context=lines)
    except ValidationError as error:
        for fault in error.errors():
            if fault["type"] == "string_type":
                _restore_text(data, fault["loc"])
    return validated(model, data, lines)


def relative_to[Document: BaseModel](folder: Path, options: Document) -> Document:
    """Take the paths among options that a file gave as relative to that file's folder."""
    paths = {key: folder / value for key, value in options if isinstance(value, Path)}
    return options.model_copy(update=paths)


def validated[Document: BaseModel](model: type[Document], data: Any, lines: Lines) -> Document:
    """Validate data, turning pydantic's faults into one InputError."""
    try:
        return model.model_validate(data, context=lines)
    except ValidationError as error:
        faults = [_describe(fault, lines) for fault in error.errors()]
        raise InputError(fault_list(faults, len(faults))) from None


def _describe(fault: ErrorDetails, lines: Lines) -> str:
    if fault["type"] == "placed":
        return f"{lines.at(*fault['loc'], *fault['ctx']['path'])}: {fault['ctx']['message']}"
    key = quoted(next((step for step in reversed(fault["loc"]) if isinstance(step, str)), "it"))
    problem = {
        "missing": "is required. Add it",
        "float_type": "should be a plain number, such as 0.95",
        "model_type": "should hold `key: value` pairs",
        "dict_type": "should hold `key: value` pairs",
        "tuple_type": "should be a list",
        "too_short": "has too few entries. Add to it",
    }.get(fault["type"]) or re.sub(r"^(Input|String|Value error,) ", "", fault["msg"]).rstrip(".")
    return f"{lines.at(*fault['loc'])}: {key} {printable(problem)}."


def _step(step: str | int) -> str | int:
    return folded(step) if isinstance(step, str) else step


class _Mapping(dict[str, Any]):
    """A mapping that remembers how its values were spelt."""

    def __init__(self) -> None:
        self.spelling: dict[str, str] = {}


def _restore_text(data: Any, place: Place) -> None:
    """Where text is wanted, `1.10` and `true` are the text that was written."""
    with suppress(LookupError, TypeError, AttributeError):
        for step in place[:-1]:
            data = data[_key_in(data, step)]
        key = _key_in(data, place[-1])
        data[key] = data.spelling[key]


def _key_in(data: Any, step: str | int) -> str | int:
    if isinstance(step, int) or step in data:
        return step
    return next((key for key in data if folded(str(key)) == step), step)


def _parse(text: str, lines: Lines) -> Any:
    try:
        root = yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise InputError(
            f"{lines.name}, line {mark.line + 1 if mark else 1}: not valid YAML "
            f"({printable(error.problem or '')}). Check indentation, quotes and brackets there."
        ) from None
    except yaml.YAMLError, ValueError, OverflowError:
        raise InputError(f"{lines.name}: holds a character that YAML forbids. Remove it.") from None
    except RecursionError:
        raise InputError(f"{lines.name}: nested too deeply. Flatten it.") from None
    return _Builder(lines).build(root, ())


class _Builder:
    """Turns YAML nodes into plain values, noting lines and counting what aliases expand to."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._values = 0

    def build(self, node: yaml.Node | None, place: Place) -> Any:
        if node is None:
            return None
        self._values += 1 + len(node.value) // 100
        if self._values > VALUE_LIMIT or len(place) > DEPTH_LIMIT:
            raise InputError(
                f"{self._lines.at(*place)}: expands to too many or too deeply nested values. "
                "Write it with fewer aliases."
            )
        self._lines.numbers.setdefault(place, node.start_mark.line + 1)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, place)
        if isinstance(node, yaml.SequenceNode):
            return [self.build(item, (*place, index)) for index, item in enumerate(node.value)]
        assert isinstance(node, yaml.ScalarNode)
        return node.value if node.style else _plain_value(node.value)

    def _mapping(self, node: yaml.MappingNode, place: Place) -> _Mapping:
        mapping = _Mapping()
        merged: dict[str, Any] = {}
        first_lines: dict[str, int] = {}
        for key_node, value_node in node.value:
            key, line = key_node.value, key_node.start_mark.line + 1
            if not isinstance(key, str):
                raise InputError(f"{self._lines.name}, line {line}: a key must be plain text.")
            if key in first_lines:
                raise InputError(
                    f"{self._lines.name}, line {line}: {quoted(key)} is already set on line "
                    f"{first_lines[key]}. Remove one of the two."
                )
            first_lines[key] = self._lines.numbers[(*place, _step(key))] = line
            value = self.build(value_node, (*place, _step(key)))
            if key == "<<" and isinstance(value, dict):
                merged = value
                continue
            mapping[key] = value
            if isinstance(value_node, yaml.ScalarNode) and value is not None:
                mapping.spelling[key] = value_node.value
        mapping.update(merged | mapping)
        return mapping


def _plain_value(text: str) -> Any:
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text):
        return float(text)
    return _WORDS.get(text.lower(), text)
