"""Makes a project's evaluators ready, and applies them to outputs."""

import asyncio
import hashlib
import inspect
import json
import math
import traceback
from dataclasses import asdict, replace
from numbers import Real
from typing import NamedTuple

from oloproof import (
    InputError,
    Lines,
    OloproofError,
    Scorer,
    Setting,
    Trial,
    digest_of,
    installed_plugins,
    validated,
)
from oloproof_runner.dataset import Case
from oloproof_runner.project import Project
from oloproof_runner.reuse import Reuse
from oloproof_runner.worker.serve import Outcome

Value = float | bool


class Unscored(NamedTuple):
    """Why an evaluator gave no score. `reason` holds no content; `detail` may."""

    reason: str
    detail: str = ""


class Grader:
    """One entry of `evaluators`, ready to score."""

    def __init__(self, project: Project, index: int) -> None:
        block = project.evaluators[index]
        here = ("evaluators", index)
        self.place = project.lines.at(*here)
        try:
            evaluator = installed_plugins().evaluators[block.type]
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None
        numbers = {key[2:]: line for key, line in project.lines.numbers.items() if key[:2] == here}
        options = validated(
            evaluator.options, block.model_extra, Lines(project.lines.name, numbers)
        )
        setting = Setting(block.criterion, project.folder, project.system.timeout_s)
        try:
            self._scorer: Scorer = evaluator.prepare(options, setting)
        except InputError as error:
            raise InputError(f"{self.place}: {error}") from None
        self.measured = evaluator.measured
        self.criterion = replace(self._scorer.criterion, name=block.criterion)
        self._identity = digest_of([block.type, asdict(self.criterion)])

    def is_off_scale(self, value: Value) -> bool:
        if self.criterion.pass_fail:
            return value not in (0, 1)
        low, high = self.criterion.scale or (-math.inf, math.inf)
        return not low <= value <= high

    async def grade(self, case: Case, outcome: Outcome, reuse: Reuse) -> Value | Unscored:
        """Score an output. A judge's score is kept; a measurement is cheaper to take again."""
        if self.measured:
            return await self._score(case, outcome)
        trial = hashlib.sha256(json.dumps([self._identity, case, outcome]).encode()).digest()
        if (kept := reuse.score(trial)) is not None:
            return kept
        value = await self._score(case, outcome)
        if not isinstance(value, Unscored):
            reuse.add_score(trial, value)
        return value

    async def _score(self, case: Case, outcome: Outcome) -> Value | Unscored:
        assert outcome.output is not None
        score = self._scorer.score
        try:
            trial = Trial(case, json.loads(outcome.output), outcome.seconds)
            # A judge that blocks must not hold up the cases in flight.
            may_block = not self.measured and not inspect.iscoroutinefunction(score)
            given = await asyncio.to_thread(score, trial) if may_block else score(trial)
            return _checked(await given if inspect.isawaitable(given) else given)
        except InputError as error:
            # The evaluator is set up wrongly, which no other case would cure.
            raise InputError(f"{self.place}: {error}") from None
        except OloproofError as error:
            cause = traceback.format_exception(error.__cause__) if error.__cause__ else ()
            return Unscored(str(error).rstrip("."), "".join(cause))
        except Exception as error:
            return Unscored(f"The evaluator raised {type(error).__name__}", traceback.format_exc())


def _checked(given: object) -> Value | Unscored:
    if hasattr(given, "item"):  # A NumPy scalar.
        given = given.item()
    if isinstance(given, bool):
        return given
    if isinstance(given, Real) and not math.isnan(given):
        return float(given)
    if given is None or isinstance(given, Real):
        return Unscored("The evaluator gave no score")
    return Unscored(f"The evaluator gave {type(given).__name__}, not a number or a verdict")
