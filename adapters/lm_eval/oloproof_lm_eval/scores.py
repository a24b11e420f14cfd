"""Turns a run's samples into scores: a criterion for each metric and filter."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from oloproof import (
    Criterion,
    Event,
    InputError,
    Note,
    PositionalIds,
    Score,
    digest_of,
    printable,
    quoted,
)
from oloproof_lm_eval.run_files import Config, Task, find_tasks
from oloproof_lm_eval.samples_file import read_rows
from oloproof_lm_eval.source import LmEvalOptions

_ACCURACIES = {"acc", "acc_norm", "acc_bytes", "acc_mutual_info", "exact_match"}
# The harness's own metrics that hold a number which it does not average.
_NOT_MEANS = {"perplexity", "bypass"}
_USE_POSITIONS = "If the dataset's order is fixed, pass --id-key doc_id --fixed-order."


@dataclass
class _Column:
    """One task's values under one metric and filter."""

    case_ids: list[str] = field(default_factory=list)
    values: list[float | bool | None] = field(default_factory=list)


@dataclass
class _Instrument:
    """What the tasks that share a criterion say of it."""

    metric: str
    fractional: bool = False
    lower_is_better: set[bool] = field(default_factory=set)
    definitions: set[str] = field(default_factory=set)

    def criteria(self, name: str) -> Iterator[Criterion]:
        is_accuracy = self.metric in _ACCURACIES
        version = f"scoring {digest_of(sorted(self.definitions))[:12]}"
        for lower in sorted(self.lower_is_better):
            yield Criterion(
                name,
                # The `acc` of truthfulqa_mc2 is a probability, not a verdict.
                usual_scale=(0, 1) if is_accuracy and self.fractional else None,
                pass_fail=is_accuracy and not self.fractional,
                judge_version=version if self.definitions else None,
                lower_is_better=lower,
            )


def read_scores(options: LmEvalOptions) -> Iterator[Event]:
    tasks = find_tasks(options.results, options.task)
    instruments: dict[str, _Instrument] = {}
    skipped: set[str] = set()
    shortfalls: list[str] = []

    for task in tasks:
        if task.samples is None:
            shortfalls.append(f"{quoted(task.name)} has no samples file")
            continue
        columns, documents = _read_task(task.name, task.samples, options.id_key)
        if task.documents is not None and (given := _fewest(task, documents)) < task.documents:
            shortfalls.append(f"{quoted(task.name)} has {given:,} of {task.documents:,} documents")
        for (metric, filter_name), column in columns.items():
            if not _is_mean(task, metric) or all(value is None for value in column.values):
                skipped.add(metric)
                continue
            name = metric if filter_name == "none" else f"{metric},{filter_name}"
            instrument = instruments.setdefault(name, _Instrument(metric))
            instrument.fractional |= not {0, 1, None}.issuperset(column.values)
            instrument.lower_is_better.add(metric in task.lower_is_better)
            if task.config:
                instrument.definitions.add(_definition(task.config, metric, filter_name))
            for case_id, value in zip(column.case_ids, column.values, strict=True):
                yield Score(case_id, name, value)

    file = printable(str(options.results))
    if shortfalls and not options.partial:
        raise InputError(
            f"{file}: the run's samples are incomplete: {_listed(shortfalls, '; ')}. The lost "
            "cases cannot be named as missing. Copy the files again, keep to whole tasks with "
            "--task, or pass --partial if they were cut down on purpose."
        )
    left_out = _listed([quoted(metric) for metric in sorted(skipped)], ", ")
    if not instruments:
        reason = f"has no metric that is a mean over documents, only {left_out}"
        raise InputError(
            f"{file} {reason if skipped else 'holds no scored samples'}. Run a task that scores "
            "each document, as acc does."
        )
    for name, instrument in instruments.items():
        yield from instrument.criteria(name)
    if options.id_key == "doc_id":
        yield PositionalIds("Leave out --id-key doc_id, to know each document by its hash.")
    if shortfalls:
        yield Note(f"Only part of the run was read: {_listed(shortfalls, '; ')}.")
    if skipped:
        yield Note(f"Skipped, as not the mean of a number per document: {left_out}.")
    if any(task.documents is None for task in tasks):
        yield Note("No results file counts these samples, so a file cut short would go unnoticed.")


def _read_task(
    task: str, path: Path, id_key: str
) -> tuple[dict[tuple[str, str], _Column], dict[str, int]]:
    """Return a column for each metric and filter, and each filter's number of documents."""
    columns: dict[tuple[str, str], _Column] = defaultdict(_Column)
    lines: dict[str, dict[str, int]] = defaultdict(dict)
    doc_ids: dict[str, set[int]] = defaultdict(set)
    file = printable(str(path))
    for line, row, metrics in read_rows(path):
        if row.doc_id in doc_ids[row.filter]:
            raise InputError(
                f"{file}, line {line}: document {row.doc_id} comes again, and no filter tells its "
                "rows apart. Run the task again with a current harness."
            )
        doc_ids[row.filter].add(row.doc_id)
        key = row.doc_id if id_key == "doc_id" else row.doc_hash
        if key is None:
            raise InputError(f"{file}, line {line}: the row has no doc_hash. {_USE_POSITIONS}")
        case_id = f"{task}/{key}"
        if (first := lines[row.filter].setdefault(case_id, line)) != line:
            raise InputError(
                f"{file}, lines {first} and {line}: two documents are identical, so their hash "
                f"cannot tell them apart. {_USE_POSITIONS}"
            )
        for metric, value in metrics:
            column = columns[metric, row.filter]
            column.case_ids.append(case_id)
            is_finite = isinstance(value, (float, int)) and abs(value) <= sys.float_info.max
            column.values.append(value if is_finite else None)
    return columns, {name: len(ids) for name, ids in doc_ids.items()}


def _fewest(task: Task, documents: dict[str, int]) -> int:
    """Count the documents of the shortest filter. A cut can take a whole filter's rows."""
    filters = (task.config and task.config.filter_list) or []
    lacks_a_filter = len(documents) < len(filters)
    return 0 if lacks_a_filter else min(documents.values(), default=0)


def _entry(config: Config | None, metric: str) -> dict[str, Any]:
    """Find a metric's settings. One given as a function is listed by its source code."""
    for entry in (config and config.metric_list) or []:
        name = str(entry.get("metric"))
        if name == metric or f"def {metric}(" in name:
            return entry
    return {}


def _is_mean(task: Task, metric: str) -> bool:
    aggregation = _entry(task.config, metric).get("aggregation")
    return metric not in _NOT_MEANS if aggregation is None else aggregation in ("mean", "nanmean")


def _definition(config: Config, metric: str, filter_name: str) -> str:
    """Spell out how an answer is extracted and scored, without a function's memory address."""
    steps = [step.filter for step in config.filter_list or () if step.name == filter_name]
    definition = repr([sorted(_entry(config, metric).items()), steps, config.process_results])
    return re.sub(r" at 0x[0-9a-fA-F]+", "", definition)


def _listed(items: list[str], separator: str) -> str:
    rest = [f"and {len(items) - 10:,} more"] if len(items) > 10 else []
    return separator.join(items[:10] + rest)
