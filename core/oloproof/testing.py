"""The conformance kit: one call in a plugin's tests checks it against its hook's contract.

Each check takes the name that an installed plugin offers, or the offered object itself.
"""

import asyncio
import inspect
import io
import itertools
import math
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from copy import deepcopy
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel

from oloproof.errors import InputError, PluginError
from oloproof.evidence.interval import lower_bound
from oloproof.hookspecs import (
    Evaluator,
    Sample,
    Scorer,
    ScoreSource,
    Setting,
    StatisticalTest,
    Trial,
)
from oloproof.plugins import Offer, Registry, installed_plugins
from oloproof.scores.file_source import scores_frame, write_scores
from oloproof.scores.options import CommonOptions
from oloproof.scores.read import read_scores, read_source
from oloproof.scores.run import Run

__all__ = ["ConformanceError", "check_evaluator", "check_method", "check_source"]

_ALPHA = 0.025
_LIST_LIBRARIES = """
import importlib, sys
import oloproof
class Options(oloproof.Model): field: int = 0
Options(), oloproof.hookimpl
before = set(sys.modules)
importlib.import_module(sys.argv[1])
print(*{name.partition(".")[0] for name in sys.modules.keys() - before if name[0] != "_"} - before)
"""


class ConformanceError(AssertionError):
    """A plugin broke its contract. The message says which part."""


def check_source(
    source: str | ScoreSource, /, *, private: Iterable[str] = (), **options: Any
) -> Run:
    """Read a source twice with these options, check it, and return the run.

    `private` lists text planted in the tool's inputs, outputs, reasons or key. None of it may
    reach the run or the terminal.
    """
    source = _offered(installed_plugins().sources, source)
    _check_options(source.options, reserved=CommonOptions.model_fields)
    for name in (*source.arguments, *filter(None, [source.subject])):
        _require(name in source.options.model_fields, f"`{name}` is named, but is not an option.")

    with _as_breach(), _quiet() as errors:
        run, again = (read_source(source, **options) for _ in range(2))
    _require(run.id == again.id, "Reading the same results twice gave two different runs.")
    with TemporaryDirectory() as folder:
        write_scores(run, Path(folder, "scores.csv"))
        written = read_scores(Path(folder, "scores.csv"))
    _require(written.id == run.id, "The run is not the same after a trip through a scores file.")

    cells = (str(cell) for row in scores_frame(run).iter_rows() for cell in row)
    disclosed = "\n".join([*cells, *run.notes, errors.getvalue()])
    for text in private:
        _require(text not in disclosed, f"{text!r} is private, but reached the run or a message.")
    return run


def check_method(method: str | StatisticalTest, /) -> None:
    """Check a method's bounds, and how often they err, by listing every possible sample.

    Passing is needed for `guaranteed`, and is no proof of it.
    """
    method = _offered(installed_plugins().methods, method)
    values, counts = np.array([0.1, 0.45, 0.5, 0.9]), np.array([10, 25, 40, 25])
    bound = _bound(method, values, counts)
    _require(bound > -math.inf, "The method gave no bound on 100 ordinary cases.")
    _require(bound <= values @ counts / 100, "The lower bound is above the sample's mean.")
    _require(bound == _bound(method, values, counts), "One sample gave two bounds. Seed the draws.")
    stricter = _bound(method, values, counts, alpha=_ALPHA / 10)
    _require(stricter < bound, "A smaller alpha must give a lower bound.")
    rescaled = (_bound(method, 200 * values - 50, counts, scale=(-50, 150)) + 50) / 200
    _require(abs(rescaled - bound) < 1e-5, "The bound depends on the units of the scale.")

    if method.guaranteed:
        # Among these are a rare drop to zero, which a small sample usually does not show.
        for support, cases in itertools.product([(0, 0.5, 1), (0, 0.8, 0.9)], (1, 5, 16)):
            _check_errors(method, support, cases, least_share=0, allowed=_ALPHA * 1.001)
        _check_errors(method, (0, 1), cases=60, least_share=0, allowed=_ALPHA * 1.001)
    else:
        _check_errors(method, (0, 1), cases=100, least_share=0.3, allowed=2 * _ALPHA)


def check_evaluator(
    evaluator: str | Evaluator,
    trials: Sequence[Trial],
    /,
    *,
    variants: Iterable[Mapping[str, Any]] = (),
    **options: Any,
) -> list[float | bool | None]:
    """Score these trials, check the evaluator, and return the values, None where missing.

    Each of `variants` is a change to the options that could alter a score, and so must alter the
    evaluator's identity. The project's folder is the current one.
    """
    offer = _offered(installed_plugins().evaluators, evaluator)
    _check_options(offer.options, reserved=("type", "criterion"))

    def prepare(change: Mapping[str, Any]) -> Scorer:
        setting = Setting("checked", Path.cwd(), timeout_s=60)
        return offer.prepare(offer.options.model_validate({**options, **change}), setting)

    scorer = prepare({})
    criterion = scorer.criterion
    _require(criterion.pass_fail != bool(criterion.scale), "Declare a scale, or else `pass_fail`.")
    _require(not (offer.measured and criterion.judge), "What names a judge is not measured.")
    _require(prepare({}).criterion == criterion, "The same options gave two identities.")
    for change in variants:
        _require(prepare(change).criterion != criterion, f"Put {change} into `judge_version`.")

    given = deepcopy(trials)
    with _quiet():
        values = asyncio.run(_scores(scorer, given))
    _require(given == trials, "Scoring changed a case or an output.")
    _require(any(value is not None for value in values), "No trial was scored.")
    low, high = criterion.scale or (0, 1)
    for value in (value for value in values if value is not None):
        fits = value in (0, 1) if criterion.pass_fail else low <= value <= high
        _require(fits, f"{value!r} is not on the declared scale.")
    if offer.measured:
        again = asyncio.run(_scores(scorer, given))
        _require(again == values, "What is measured must score one trial the same each time.")
    return values


def _require(holds: object, breach: str) -> None:
    if not holds:
        raise ConformanceError(breach)


@contextmanager
def _as_breach() -> Iterator[None]:
    """Report what the core itself refuses from a plugin as a breach like any other."""
    try:
        yield
    except PluginError as error:
        raise ConformanceError(str(error)) from error


@contextmanager
def _quiet() -> Iterator[io.StringIO]:
    """Refuse writing to standard output, and give what is written to standard error."""
    with redirect_stdout(io.StringIO()) as output, redirect_stderr(io.StringIO()) as errors:
        yield errors
    _require(not output.getvalue(), "The plugin printed, which would corrupt `--json` output.")


def _offered(registry: Registry[Offer], offer: str | Offer) -> Offer:
    """Look a name up, and check that its plugin costs other commands nothing to load."""
    if not isinstance(offer, str):
        return offer
    found = registry[offer]
    module = registry.offers[offer][0][0].module
    listing = subprocess.check_output([sys.executable, "-c", _LIST_LIBRARIES, module], text=True)
    libraries = set(listing.split()) - sys.stdlib_module_names - {module.partition(".")[0]}
    _require(not libraries, f"Every command would load {sorted(libraries)}. Import them on use.")
    return found


def _check_options(options: type[BaseModel], reserved: Iterable[str]) -> None:
    strict = options.model_config.get("extra") == "forbid"
    _require(strict, "A misspelt option would be ignored. Subclass `oloproof.Model`.")
    for name, field in options.model_fields.items():
        _require(field.description, f"The option `{name}` needs a `Field(description=...)`.")
        _require(name not in reserved, f"The option name `{name}` is the core's. Choose another.")


def _bound(
    method: StatisticalTest,
    values: ArrayLike,
    counts: ArrayLike,
    alpha: float = _ALPHA,
    scale: tuple[float, float] = (0, 1),
) -> float:
    """Ask as the core does. No bound claims nothing, so it counts as the lowest of all."""
    seen = np.array(counts, np.int64)
    sample = Sample(np.array(values, np.float64)[seen > 0], seen[seen > 0], *map(float, scale))
    sample.values.flags.writeable = sample.counts.flags.writeable = False
    with _as_breach():
        bound = lower_bound(sample, method, alpha)
    return -math.inf if bound is None else bound


def _check_errors(
    method: StatisticalTest,
    support: Sequence[float],
    cases: int,
    least_share: float,
    allowed: float,
) -> None:
    """Sum the exact chance of a bound above the mean, over a grid of distributions."""
    samples = _splits(cases, len(support))
    bounds = np.array([_bound(method, support, counts) for counts in samples])
    orders = [math.factorial(cases) / math.prod(map(math.factorial, row)) for row in samples]
    for shares in _splits(50, len(support)) / 50:
        if shares.min() >= least_share:
            chances = orders * np.prod(shares**samples, axis=1)
            errs = chances[bounds > shares @ support + 1e-9].sum()
            _require(
                errs <= allowed,
                f"On {cases} cases taking the values {support} with chances {shares.tolist()}, "
                f"the bound is above the true mean {errs:.1%} of the time, at alpha {_ALPHA:.1%}.",
            )


def _splits(total: int, parts: int) -> np.ndarray[Any, np.dtype[np.int64]]:
    """Every way to split `total` into `parts` counts."""
    heads = itertools.product(range(total + 1), repeat=parts - 1)
    return np.array([(*head, total - sum(head)) for head in heads if sum(head) <= total])


async def _scores(scorer: Scorer, trials: Iterable[Trial]) -> list[float | bool | None]:
    """Score as a run does: a fault in the set-up stops it, and any other leaves a case missing."""
    values: list[float | bool | None] = []
    for trial in trials:
        try:
            given = scorer.score(trial)
            value = await given if inspect.isawaitable(given) else given
        except InputError:
            raise
        except Exception:
            value = None
        is_value = isinstance(value, Real | np.bool_ | None)
        _require(is_value, f"A score is a number, a verdict or None, not {type(value).__name__}.")
        values.append(value)
    return values
