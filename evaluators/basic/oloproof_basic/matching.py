"""Verdicts on what an output says: `exact_match`, `contains` and `regex`."""

import json
import re
from typing import Any, Self
from unicodedata import normalize

from pydantic import Field, field_validator, model_validator

from oloproof import Evaluator, OloproofError, Scorer, Setting, Trial
from oloproof_basic.fields import OutputOptions, criterion_of, pick


class TextOptions(OutputOptions):
    ignore_case: bool = Field(False, description="Take upper and lower case as the same.")

    def canonical(self, text: str) -> str:
        return normalize("NFC", text.casefold() if self.ignore_case else text)


class ExactMatchOptions(TextOptions):
    """Passes if the output equals the case's expected value."""

    expected: str = Field("expected", description="The case's field that holds the right answer.")


class SearchOptions(TextOptions):
    absent: bool = Field(False, description="Pass if it is not found, instead of if it is.")


class ContainsOptions(SearchOptions):
    """Passes if the output contains some text."""

    text: str | None = Field(None, min_length=1, description="The text, if the same for all cases.")
    expected: str = Field(
        "expected", description="Otherwise, the case's field with the text or a list of texts."
    )

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        if self.text is not None and "expected" in self.model_fields_set:
            raise ValueError("takes `text` or `expected`, but not both")
        return self


class RegexOptions(SearchOptions):
    """Passes if a pattern is found in the output."""

    pattern: str = Field(min_length=1, description="A Python regular expression.")

    @field_validator("pattern")
    @classmethod
    def _check_pattern(cls, pattern: str) -> str:
        try:
            re.compile(pattern)
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"is not a regular expression: {error}") from None
        return pattern


def _exact_match(options: ExactMatchOptions, setting: Setting) -> Scorer:
    def score(trial: Trial) -> bool:
        expected = pick(trial.case, options.expected, "case")
        return _equal(options.output_of(trial), expected, options)

    return Scorer(criterion_of("exact_match", options, setting), score)


def _equal(one: Any, other: Any, options: TextOptions) -> bool:
    if isinstance(one, str) and isinstance(other, str):
        return options.canonical(one.strip()) == options.canonical(other.strip())
    if isinstance(one, str) or isinstance(other, str):
        # A CSV cell is always text, so the text `42` has to equal the number.
        text, value = (one, other) if isinstance(one, str) else (other, one)
        try:
            parsed = json.loads(text.lower() if isinstance(value, bool) else text)
        except ValueError, RecursionError:
            return False
        return _equal(parsed, value, options)
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_equal(one[k], other[k], options) for k in one)
    if isinstance(one, list) and isinstance(other, list):
        pairs = zip(one, other, strict=True)
        return len(one) == len(other) and all(_equal(a, b, options) for a, b in pairs)
    return isinstance(one, bool) == isinstance(other, bool) and bool(one == other)


def _contains(options: ContainsOptions, setting: Setting) -> Scorer:
    def score(trial: Trial) -> bool:
        wanted = options.text or pick(trial.case, options.expected, "case")
        texts = wanted if isinstance(wanted, list) else [wanted]
        if not texts or any(text in ("", None) for text in texts):
            raise OloproofError("The case gives no text to look for.")
        output = options.canonical(_text(options.output_of(trial)))
        return all((options.canonical(_text(text)) in output) != options.absent for text in texts)

    return Scorer(criterion_of("contains", options, setting), score)


def _regex(options: RegexOptions, setting: Setting) -> Scorer:
    pattern = re.compile(normalize("NFC", options.pattern), re.I if options.ignore_case else 0)

    def score(trial: Trial) -> bool:
        output = normalize("NFC", _text(options.output_of(trial)))
        return bool(pattern.search(output)) != options.absent

    return Scorer(criterion_of("regex", options, setting), score)


def _text(value: Any) -> str:
    """Return the text to search: of an object or list, its values, a line each."""
    if value is None:
        # No answer at all must not pass for one that leaves out what is forbidden.
        raise OloproofError("The output is null.")
    if isinstance(value, dict | list):
        parts = value.values() if isinstance(value, dict) else value
        return "\n".join(_text(part) for part in parts if part is not None)
    return value if isinstance(value, str) else json.dumps(value)


EXACT_MATCH = Evaluator("exact_match", ExactMatchOptions, True, _exact_match)
CONTAINS = Evaluator("contains", ContainsOptions, True, _contains)
REGEX = Evaluator("regex", RegexOptions, True, _regex)
