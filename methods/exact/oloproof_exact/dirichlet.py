"""Quantiles of a Dirichlet-weighted mean, without random draws.

Give each value v a Gamma(count) weight. The weighted mean is at most x when the signed sum of
weight * (v - x) is at most zero, and inverting that sum's Laplace transform gives

    P(mean <= x) = height / pi * Im integral of dt / ((1 + t) * prod (1 + t * rate) ** count)

where rate = (v - x) / (v + gap) and height = prod (1 - rate) ** count, for any gap > 0. The path
runs from 0 to infinity through the upper half plane. With the gap that makes t = 0 a saddle point
and a path that heads downhill from there, nothing cancels and a few dozen nodes are enough.
"""

import math

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import NDArray

from oloproof import OloproofError

Floats = NDArray[np.float64]
Complexes = NDArray[np.complex128]

MAX_STEPS = 200
_nodes, _weights = leggauss(10)
NODES, WEIGHTS = (_nodes + 1) / 2, _weights / 2

# What ten Gauss-Legendre nodes can integrate to about 1e-11 in one straight leg of the path.
MAX_SHARE_OF_WAY_TO_POLE = 0.8
MAX_STANDARD_DEVIATIONS = 2.5
MAX_LOG_FALL = 12.0
LOG_NEGLIGIBLE = -27.0


class ConvergenceError(OloproofError):
    """The computation did not settle, so there is no bound to give."""

    def __init__(self) -> None:
        super().__init__("The exact bound did not converge. Please report this as a bug.")


def quantile(values: Floats, counts: Floats, alpha: float) -> float:
    """Return the `alpha` quantile of the weighted mean of values that run from 0 to 1."""
    x, gap = approximate_quantile(values, counts, alpha)
    tail = Tail(values, counts, x, gap)
    for _ in range(MAX_STEPS):
        probability, density = tail.at(x)
        # The tail is log-concave, so Newton's method on its logarithm closes in from below.
        miss = math.log(alpha / probability)
        x += miss * probability / density
        if abs(miss) < 1e-6:
            return x
        if not tail.reaches(x):
            tail = Tail(values, counts, x, gap)
    raise ConvergenceError


def approximate_quantile(values: Floats, counts: Floats, alpha: float) -> tuple[float, float]:
    """Return the saddle-point approximation to the quantile, and the gap at its saddle."""
    total = float(counts.sum())
    deviations = values - float(counts @ values) / total
    gap = math.sqrt(float(counts @ deviations**2) / -math.log(alpha) / 2)
    for _ in range(MAX_STEPS):
        inverses = 1 / (values + gap)
        reach = (total + 1) / float(counts @ inverses)
        ratios = inverses * reach
        curvature = 1 + float(counts @ (1 - ratios) ** 2)
        log_tail = float(counts @ np.log(ratios)) - math.log(math.tau * curvature) / 2
        miss = math.log(alpha) - log_tail
        if abs(miss) < 0.05:
            return reach - gap, gap
        slope = curvature * gap / reach * total / (total + 1)
        gap *= math.exp(max(-2, min(2, miss / slope)))
    raise ConvergenceError


class Tail:
    """The distribution of the weighted mean near `centre`.

    Moving x only multiplies the integrand by (1 + shift * (1 + t)) ** n, whatever the values,
    so the costly product over them is taken once for all the steps of a search.
    """

    def __init__(self, values: Floats, counts: Floats, centre: float, gap: float) -> None:
        rates = (values - centre) / (values + gap)
        corners = downhill_path(np.concatenate((rates, [1.0])), np.concatenate((counts, [1.0])))
        legs = (corners[1:] - corners[:-1])[:, None]
        nodes = (corners[:-1, None] + legs * NODES).ravel()
        height = math.exp(counts @ np.log((centre + gap) / (values + gap)))

        self._centre = centre
        self._cases = float(counts.sum()) - 1
        self._stretch = (1 + nodes) / (centre + gap)
        self._terms = (legs * WEIGHTS).ravel() * (height / math.pi)
        self._terms /= (1 + nodes) * product(nodes, rates, counts)

    def reaches(self, x: float) -> bool:
        """Say whether the integrand at `x` is like enough to the centre's to share its nodes."""
        return bool(self._cases * abs((x - self._centre) * self._stretch[-1]) < 3)

    def at(self, x: float) -> tuple[float, float]:
        """Return the probability of a mean below `x`, and the density there."""
        base = 1 + (x - self._centre) * self._stretch
        terms = self._terms * base ** (self._cases - 1)
        return float((terms @ base).imag), self._cases * float((terms @ self._stretch).imag)


def downhill_path(rates: Floats, counts: Floats) -> Complexes:
    """Follow 1 / prod (1 + t * rate) ** count down from its saddle at 0 until it is negligible.

    Every pole is real and repels the path, so the path stays in the upper half plane.
    """
    poles, orders = rates.astype(np.complex128), counts.astype(np.complex128)
    corners = [0j]
    pulls = poles
    direction, slope, bend = 1j, 0j, complex(orders @ (poles * poles))
    log_integrand = math.log(abs(bend)) / 2
    for _ in range(MAX_STEPS):
        leg = direction / max(
            float(np.abs(pulls).max()) / MAX_SHARE_OF_WAY_TO_POLE,
            math.sqrt(abs(bend)) / MAX_STANDARD_DEVIATIONS,
            abs(slope) / MAX_LOG_FALL,
        )
        corners.append(corners[-1] + leg)
        pulls = poles / (1 + corners[-1] * poles)
        new_slope, new_bend = complex(orders @ pulls), complex(orders @ (pulls * pulls))
        # The corrected trapezoid rule tracks the fall without a logarithm per value.
        log_integrand -= (leg * (slope + new_slope) / 2 + leg**2 * (new_bend - bend) / 12).real
        slope, bend = new_slope, new_bend
        if log_integrand - math.log(abs(slope)) < LOG_NEGLIGIBLE:
            return np.array(corners)
        direction = slope.conjugate() / abs(slope)
    raise ConvergenceError


def product(nodes: Complexes, rates: Floats, counts: Floats) -> Complexes:
    """Return prod (1 + node * rate) ** count at each node. Only ties cost a logarithm."""
    tied = counts != 1
    single = np.multiply.outer(rates[~tied], nodes)
    single += 1
    real = 1 + np.multiply.outer(rates[tied], nodes.real)
    imaginary = np.multiply.outer(rates[tied], nodes.imag)
    log_modulus = counts[tied] @ np.log(real * real + imaginary * imaginary) / 2
    phase = counts[tied] @ np.arctan2(imaginary, real)
    result: Complexes = single.prod(axis=0) * np.exp(log_modulus + 1j * phase)
    return result
