"""Finds the files of one run, which share a timestamp, and reads what its results file says."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from msgspec import Struct, field

from oloproof import InputError, JsonReader, open_input, printable, quoted, suggest

_TIME = r"\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d(?:\.\d+)?"
_SAMPLES = re.compile(rf"samples_(?P<task>.+?)(?:_(?P<time>{_TIME}))?\.jsonl")
_RESULTS = re.compile(rf".*_(?P<time>{_TIME})\.json")  # --output_path can change the stem.
_KIND = "the results_<time>.json of lm-evaluation-harness"


class Filter(Struct):
    name: str
    filter: Any = None


class Config(Struct):
    metric_list: list[dict[str, Any]] | None = None
    filter_list: list[Filter] | None = None
    process_results: Any = None


class Count(Struct):
    effective: int


class Results(Struct):
    configs: dict[str, Config]
    higher_is_better: dict[str, dict[str, Any]] = {}
    counts: dict[str, Count] = field(default_factory=dict, name="n-samples")


@dataclass(frozen=True)
class Task:
    """A task's samples file, and what the results file says of it. Either can be lacking."""

    name: str
    samples: Path | None
    config: Config | None = None
    documents: int | None = None
    lower_is_better: frozenset[str] = frozenset()


def find_tasks(path: Path, wanted: tuple[str, ...]) -> list[Task]:
    """List the tasks that a results file or a samples file stands for."""
    with open_input(path):
        pass  # A wrong path is told as that, whatever its name.
    named = _SAMPLES.fullmatch(path.name) or _RESULTS.fullmatch(path.name)
    if named is None:
        raise InputError(
            f"{printable(str(path))} was renamed, and only a file's name tells its task and run. "
            "Give results_<time>.json or samples_<task>_<time>.jsonl, as the harness named it."
        )
    beside = sorted(path.parent.glob(f"*_{named['time']}.json*")) if named["time"] else []
    if named.re is _SAMPLES:
        samples = {named["task"]: path}
        results = next((_read(file) for file in beside if _RESULTS.fullmatch(file.name)), None)
        names = list(samples)
    else:
        samples = {match["task"]: f for f in beside if (match := _SAMPLES.fullmatch(f.name))}
        results = _read(path)
        names = list(results.counts or results.configs)
        if not samples or not names:
            raise InputError(
                f"{printable(str(path))} holds only totals, and no samples file of its run lies "
                "beside it. Run the harness with --log_samples."
            )
    for name in wanted:
        if name not in names:
            raise InputError(
                f"{printable(str(path))} has no task {quoted(name)}. {suggest(name, names)}"
            )
    return [_task(name, samples.get(name), results) for name in dict.fromkeys(wanted or names)]


def _read(path: Path) -> Results:
    with open_input(path) as stream:
        (results,) = JsonReader(Results, path, _KIND).pieces(stream, depth=0)
    return results


def _task(name: str, samples: Path | None, results: Results | None) -> Task:
    if results is None:
        return Task(name, samples)
    count, directions = results.counts.get(name), results.higher_is_better.get(name, {})
    lower = frozenset(metric for metric, higher in directions.items() if higher is False)
    documents = count.effective if count else None
    return Task(name, samples, results.configs.get(name), documents, lower)
