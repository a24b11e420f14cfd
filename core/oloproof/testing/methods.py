"""The check for interval methods."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oloproof.evidence.interval import lower_bound
from oloproof.hookspecs import (
    Sample,
    StatisticalTest,
)
from oloproof.plugins import installed_plugins
from oloproof.testing.contract import as_breach, offered, require

_ALPHA = 0.025


def check_method(method: str | StatisticalTest, /) -> None:
    """Check a method's bounds, and how often they err, by listing every possible sample.

    Passing is needed for `guaranteed`, and is no proof of it.
    """
    method = offered(installed_plugins().methods, method)
    values, counts = np.array([0.1, 0.45, 0.5, 0.9]), np.array([10, 25, 40, 25])
    bound = _bound(method, values, counts)
    require(bound > -math.inf, "The method gave no bound on 100 ordinary cases.")
    require(bound <= values @ counts / 100, "The lower bound is above the sample's mean.")
    require(bound == _bound(method, values, counts), "One sample gave two bounds. Seed the draws.")
    stricter = _bound(method, values, counts, alpha=_ALPHA / 10)
    require(stricter < bound, "A smaller alpha must give a lower bound.")
    rescaled = (_bound(method, 200 * values - 50, counts, scale=(-50, 150)) + 50) / 200
    require(abs(rescaled - bound) < 1e-5, "The bound depends on the units of the scale.")

    if method.guaranteed:
        # Among these are a rare drop to zero, which a small sample usually does not show.
        for support, cases in itertools.product([(0, 0.5, 1), (0, 0.8, 0.9)], (1, 5, 16)):
            _check_errors(method, support, cases, least_share=0, allowed=_ALPHA * 1.001)
        _check_errors(method, (0, 1), cases=60, least_share=0, allowed=_ALPHA * 1.001)
    else:
        _check_errors(method, (0, 1), cases=100, least_share=0.3, allowed=2 * _ALPHA)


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
    with as_breach():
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
            require(
                errs <= allowed,
                f"On {cases} cases taking the values {support} with chances {shares.tolist()}, "
                f"the bound is above the true mean {errs:.1%} of the time, at alpha {_ALPHA:.1%}.",
            )


def _splits(total: int, parts: int) -> NDArray[np.int64]:
    """Every way to split `total` into `parts` counts."""
    heads = itertools.product(range(total + 1), repeat=parts - 1)
    return np.array([(*head, total - sum(head)) for head in heads if sum(head) <= total])
