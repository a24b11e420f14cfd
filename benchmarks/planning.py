"""How often a run of the size that `plan` names does pass."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import polars as pl

import oloproof
from benchmarks.harness import Table, report

PILOT_CASES = 4000


class Scenario(NamedTuple):
    """A rule, and a way to draw the baseline's and candidate's values."""

    rule: dict[str, Any]
    scale: tuple[float, float] | None
    draw: Callable[[np.random.Generator, int], np.ndarray]


def _verdicts(rate):
    return lambda rng, n: np.tile(np.arange(n) < rate * n, (2, 1)).astype(float)


def _flips(gained, lost):
    def draw(rng, n):
        place = np.arange(n) / n
        return np.array([place >= gained, (place < gained) | (place >= gained + lost)], float)

    return draw


def _scores(gain, noise, steps=None):
    def draw(rng, n):
        ease = rng.beta(5, 2, n)
        values = (ease + rng.normal([[0], [gain]], noise, (2, n))).clip(0, 1)
        return values if steps is None else 1 + np.rint(values * steps)

    return draw


_BETTER = {"kind": "superiority", "direction": "maximize"}
SCENARIOS = {
    "94% against min 90%": Scenario({"min": 0.9}, None, _verdicts(0.94)),
    "75% against min 60%": Scenario({"min": 0.6}, None, _verdicts(0.75)),
    "0.5% against max 1%": Scenario({"max": 0.01}, None, _verdicts(0.005)),
    "14% gained, 9% lost": Scenario(_BETTER, None, _flips(0.14, 0.09)),
    "4% gained, 1% lost": Scenario(_BETTER, None, _flips(0.04, 0.01)),
    "no worse by 3 points": Scenario(
        {"kind": "non_inferiority", "margin": 0.03}, None, _flips(0.05, 0.05)
    ),
    "0..1 score, gain 0.03": Scenario(_BETTER, (0, 1), _scores(0.03, 0.1)),
    "0..1 score, within 0.03": Scenario(
        {"kind": "equivalence", "margin": 0.03}, (0, 1), _scores(0, 0.1)
    ),
    "Likert, gain 0.2": Scenario(_BETTER, (1, 5), _scores(0.05, 0.15, steps=4)),
}


def _run(values: np.ndarray, scale: tuple[float, float] | None) -> oloproof.Run:
    """Make a run with a criterion for each row of `values`."""
    trials, cases = values.shape
    frame = pl.DataFrame(
        {
            "case_id": np.tile(np.arange(cases), trials),
            "criterion": np.repeat(np.arange(trials), cases),
            "score" if scale else "passed": values.ravel(),
        }
    )
    return oloproof.read_scores(frame, scale=scale)


def chance_of_passing(scenario: Scenario, trials: int) -> tuple[int, float]:
    """Plan from a pilot, then draw runs of that size from the pilot's own cases."""
    rng = np.random.default_rng(0)
    pilot = scenario.draw(rng, PILOT_CASES)
    rules = [{"id": str(i), "metric": str(i), **scenario.rule} for i in range(trials)]
    policy = {"require_validated_evaluators": False, "rules": rules}
    before, after = (_run(side[None], scenario.scale) for side in pilot)
    (need,) = oloproof.plan(after, policy | {"rules": rules[:1]}, baseline=before).needs
    draws = rng.integers(PILOT_CASES, size=(trials, need.cases_needed))
    result = oloproof.compare(*(_run(side[draws], scenario.scale) for side in pilot), policy)
    return need.cases_needed, np.mean([d.state == "PASS" for d in result.decisions])


def measure(quick: bool) -> list[Table]:
    trials = 200 if quick else 1000
    results = {name: chance_of_passing(scenario, trials) for name, scenario in SCENARIOS.items()}
    return [
        Table(
            "Does the planned number of cases pass?",
            f"`plan` sizes a run from {PILOT_CASES:,} simulated cases. {trials:,} runs of that "
            "size are then drawn from those cases and decided. The target is 75% to 90%.",
            ["Truth and rule", "Cases planned", "Passed"],
            [[name, f"{size:,}", f"{rate:.1%}"] for name, (size, rate) in results.items()],
        )
    ]


if __name__ == "__main__":
    report(measure)
