"""Turns an Inspect log into scores: a criterion for each scorer, or for each key of its value."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from oloproof import (
    Attempt,
    Criterion,
    Event,
    InputError,
    Note,
    PositionalIds,
    Repeats,
    Score,
    printable,
    quoted,
)
from oloproof_inspect.judges import Instrument, instruments_of
from oloproof_inspect.log_file import KIND, Results, Sample, Spec, read_log
from oloproof_inspect.source import InspectOptions

_LETTERS = {"C": 1.0, "P": 0.5, "I": 0.0, "N": 0.0}
_WORDS = {"yes": 1.0, "true": 1.0, "no": 0.0, "false": 0.0}
_NAME_SAMPLES = 'Give each sample an ID that is text: Sample(id="refund-7", ...).'


def read_scores(options: InspectOptions) -> Iterator[Event]:
    file = printable(str(options.log))
    spec = results = status = None
    samples: dict[tuple[int | str, int], Sample] = {}
    for piece in read_log(options.log):
        spec, results, status = piece.eval or spec, piece.results or results, piece.status or status
        samples.update(((sample.id, sample.epoch), sample) for sample in piece.samples or ())
    if spec is None:
        raise InputError(f"{file} describes no eval. Give {KIND}.")
    if not samples:
        raise InputError(f"{file} holds no samples. Run the eval without --no-log-samples.")

    yield from _cases(file, spec, results, status == "success", samples)
    grades = _Grades(file, options.skip_scorer)
    yield from grades.read(samples)
    yield from grades.criteria(instruments_of(spec, results))


def _cases(
    file: str,
    spec: Spec,
    results: Results | None,
    finished: bool,
    samples: dict[tuple[int | str, int], Sample],
) -> Iterator[Event]:
    """List every case that the eval set out to run, whether it got that far or not."""
    planned, epochs = spec.dataset.sample_ids, spec.config.epochs or 1
    reached = dict.fromkeys(sample_id for sample_id, _ in samples)
    ids = dict.fromkeys(planned or ()) | reached
    if (results and results.total_samples > len(ids) * epochs) or not (planned or finished):
        raise InputError(
            f"{file} lacks some of its samples and does not list their IDs, so they cannot be "
            "named as missing. Finish the eval with `inspect eval-retry`."
        )
    if positions := [sample_id for sample_id in ids if isinstance(sample_id, int)]:
        if twin := next((text for text in map(str, positions) if text in ids), None):
            raise InputError(
                f"{file} has a sample {twin} and a sample {quoted(twin)}, which would be one "
                "case. Rename one of them."
            )
        # IDs that a shuffle left in order were given after it, so they name no question.
        if spec.dataset.shuffled and (not planned or positions == sorted(positions)):
            raise InputError(
                f"{file} numbers its samples after shuffling them, so the same number may be "
                f"another question in the next run. {_NAME_SAMPLES}"
            )
        yield PositionalIds(_NAME_SAMPLES)
    if epochs > 1:
        yield Repeats(epochs)
    if not finished:
        yield Note("The eval did not finish. The samples that it never reached are missing.")
    yield from (Attempt(sample_id) for sample_id, _ in samples)
    yield from (Attempt(sample_id) for sample_id in ids if sample_id not in reached)


@dataclass
class _Grades:
    """Reads scorers' values as Inspect does, but never takes what it cannot read for a zero."""

    file: str
    skipped: tuple[str, ...]
    scorer_of: dict[str, str] = field(default_factory=dict)
    # Criteria with a plain number among their values. The rest are grades, from 0 to 1.
    numeric: set[str] = field(default_factory=set)

    def read(self, samples: dict[tuple[int | str, int], Sample]) -> Iterator[Score]:
        for sample in samples.values():
            if sample.error is not None or sample.invalidation is not None or not sample.scores:
                continue
            for scorer, grade in sample.scores.items():
                if scorer in self.skipped:
                    continue
                if isinstance(grade.value, dict):
                    values = [(f"{scorer}.{key}", value) for key, value in grade.value.items()]
                elif grade.value is None or grade.value != grade.value:
                    continue  # Unscored, which does not say what keys a score would have had.
                else:
                    values = [(scorer, grade.value)]
                for name, value in values:
                    if name not in self.skipped:
                        self.scorer_of[name] = scorer
                        yield Score(sample.id, name, self._number(value, name, sample))

    def criteria(self, instruments: dict[str, Instrument]) -> Iterator[Criterion]:
        if not self.scorer_of:
            raise InputError(f"{self.file} holds no scores. Score it with `inspect score` first.")
        silent = instruments.keys() - self.scorer_of.values() - set(self.skipped)
        for name, scorer in (self.scorer_of | {name: name for name in sorted(silent)}).items():
            judge, version = instruments.get(scorer, Instrument())
            # Never pass/fail: the next run may hold a partial grade, and must be comparable.
            scale = None if name in self.numeric else (0, 1)
            yield Criterion(name, scale, judge=judge, judge_version=version)

    def _number(self, value: Any, name: str, sample: Sample) -> float | None:
        if isinstance(value, str):
            grade = _LETTERS[value] if value in _LETTERS else _WORDS.get(value.lower())
            if grade is not None:
                return grade
        elif isinstance(value, bool):
            return float(value)
        elif value is None:
            return None
        try:
            number = float(value)
        except TypeError, ValueError, OverflowError:
            raise InputError(
                f"{self.file}: the value of {quoted(name)} for sample {quoted(str(sample.id))} is "
                "neither a grade nor a number. Inspect would count it as 0. Make the scorer "
                f"return a number, or leave it out with --skip-scorer {quoted(name)}."
            ) from None
        if math.isnan(number):
            return None
        self.numeric.add(name)
        return number
