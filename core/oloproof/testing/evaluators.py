"""The check for evaluators."""

import asyncio
import inspect
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from oloproof.errors import InputError
from oloproof.hookspecs import (
    Evaluator,
    Scorer,
    Setting,
    Trial,
)
from oloproof.plugins import installed_plugins
from oloproof.testing.contract import (
    check_options,
    offered,
    quiet,
    require,
)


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
    offer = offered(installed_plugins().evaluators, evaluator)
    check_options(offer.options, reserved=("type", "criterion"))

    def prepare(change: Mapping[str, Any]) -> Scorer:
        setting = Setting("checked", Path.cwd(), timeout_s=60)
        return offer.prepare(offer.options.model_validate({**options, **change}), setting)

    scorer = prepare({})
    criterion = scorer.criterion
    require(criterion.pass_fail != bool(criterion.scale), "Declare a scale, or else `pass_fail`.")
    require(not (offer.measured and criterion.judge), "What names a judge is not measured.")
    require(prepare({}).criterion == criterion, "The same options gave two identities.")
    for change in variants:
        require(prepare(change).criterion != criterion, f"Put {change} into `judge_version`.")

    given = deepcopy(trials)
    with quiet():
        values = asyncio.run(_scores(scorer, given))
    require(given == trials, "Scoring changed a case or an output.")
    require(any(value is not None for value in values), "No trial was scored.")
    low, high = criterion.scale or (0, 1)
    for value in (value for value in values if value is not None):
        fits = value in (0, 1) if criterion.pass_fail else low <= value <= high
        require(fits, f"{value!r} is not on the declared scale.")
    if offer.measured:
        again = asyncio.run(_scores(scorer, given))
        require(again == values, "What is measured must score one trial the same each time.")
    return values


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
        require(is_value, f"A score is a number, a verdict or None, not {type(value).__name__}.")
        values.append(value)
    return values
