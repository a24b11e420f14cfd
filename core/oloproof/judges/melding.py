"""A lower bound on q·a + (1 − q)·b from three binomial counts, without random draws.

This is the melding of Fay, Proschan and Brittain (Biometrics, 2015). Each rate is replaced by the
Beta variable whose quantiles are its one-sided Clopper-Pearson bounds, and the bound is a quantile
of the result. That rises with q only where a > b, so each point takes the worse of q's two limits.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from oloproof.evidence.observed import Values

_GRID = 4096
_NODES = 96
_SPREADS = 32
_NEGLIGIBLE = 1e-4
_HALVINGS = 22
_TINY = 1e-300


class Count(NamedTuple):
    hits: int
    trials: int


class _Beta:
    """A Beta distribution on a fine grid. With a shape of 0, it is all at that end."""

    def __init__(self, hits: int, misses: int, alpha: float) -> None:
        total = hits + misses
        self.mean = hits / total
        self.spread = math.sqrt(hits * misses / (total + 1)) / total
        if not self.spread:
            self.nodes, self.weights = np.array([self.mean]), np.ones(1)
            self._edges, self._below = np.array([self.mean - 1e-12, self.mean]), np.arange(2.0)
            return
        ends = np.clip(self.mean + _SPREADS * self.spread * np.array([-1, 1]), 0, 1)
        self._edges = np.linspace(ends[0], ends[1], _GRID + 1)
        middles = _middles(self._edges)
        logs = (hits - 1) * np.log(middles) + (misses - 1) * np.log1p(-middles)
        mass = np.concatenate(([0.0], np.exp(logs - logs.max()).cumsum()))
        self._below = mass / mass[-1]
        tail = alpha * _NEGLIGIBLE
        start, end = np.interp([tail, 1 - tail], self._below, self._edges)
        cells = np.linspace(start, end, _NODES + 1)
        self.nodes, self.weights = _middles(cells), np.diff(self.below(cells))

    def below(self, x: Values) -> Values:
        return np.asarray(np.interp(x, self._edges, self._below))


def melded_lower(share: Count, first: Count, second: Count, alpha: float) -> float:
    """Bound q·a + (1 − q)·b, where `share` counts for q, `first` for a and `second` for b."""
    a, b = (_Beta(hits, trials - hits + 1, alpha) for hits, trials in (first, second))
    q = share.hits / share.trials
    if q * a.spread < (1 - q) * b.spread or not a.spread:
        a, b, q, share = b, a, 1 - q, Count(share.trials - share.hits, share.trials)
    if not a.spread:
        return 0.0
    misses = share.trials - share.hits
    q_low, q_high = _Beta(share.hits, misses + 1, alpha), _Beta(share.hits + 1, misses, alpha)
    # Summing over the two narrower variables leaves a smooth function to sum.
    is_q_widest = abs(a.mean - b.mean) * q_low.spread > q * a.spread
    below = (_over_a_and_b if is_q_widest else _over_q_and_b)(q_low, q_high, a, b)
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if below(middle) < alpha else (low, middle)
    return low


def _over_a_and_b(q_low: _Beta, q_high: _Beta, a: _Beta, b: _Beta) -> Callable[[float], float]:
    gaps = a.nodes[:, None] - b.nodes
    gaps[gaps == 0] = _TINY

    def below(rate: float) -> float:
        limits = (rate - b.nodes) / gaps
        chances = np.where(gaps > 0, q_low.below(limits), 1 - q_high.below(limits))
        return float(a.weights @ chances @ b.weights)

    return below


def _over_q_and_b(q_low: _Beta, q_high: _Beta, a: _Beta, b: _Beta) -> Callable[[float], float]:
    def below(rate: float) -> float:
        total = 0.0
        for q, side in ((q_low, b.nodes < rate), (q_high, b.nodes >= rate)):
            limits = b.nodes[side] + (rate - b.nodes[side]) / q.nodes.clip(_TINY)[:, None]
            total += float(q.weights @ a.below(limits) @ b.weights[side])
        return total

    return below


def _middles(edges: Values) -> Values:
    return (edges[1:] + edges[:-1]) / 2
