"""Samples to try the interval methods on."""

import numpy as np

from oloproof import Sample


def sample_of(scores, low=0.0, high=1.0):
    return Sample(*np.unique(np.asarray(scores, dtype=float), return_counts=True), low, high)


def counted(counts, low=0.0, high=1.0):
    """Make a sample from a mapping of each value to how often it was seen."""
    seen = sorted(value for value, count in counts.items() if count)
    return Sample(np.array(seen, dtype=float), np.array([counts[v] for v in seen]), low, high)


def mirrored(sample):
    return Sample(-sample.values[::-1], sample.counts[::-1], -sample.high, -sample.low)


# Scores on 0..1, in the shapes that strain a numerical method.
SHAPES = {
    "uniform": lambda rng, n: rng.random(n),
    "tied": lambda rng, n: rng.integers(1, 5, n) / 4,
    "some tied": lambda rng, n: rng.uniform(0.01, 1, n).round(2),
    "at both ends": lambda rng, n: np.append(rng.beta(0.05, 0.05, n - 1), 1),
    "near-equal": lambda rng, n: 0.6 + rng.random(n) * 10 ** rng.uniform(-16, -3),
    "near the top": lambda rng, n: 1 - 10 ** rng.uniform(-16, -1, n),
    "many magnitudes": lambda rng, n: 10 ** rng.uniform(-30, 0, n),
    "one high outlier": lambda rng, n: np.append(rng.random(n - 1) * 1e-4, 1),
    "cluster and outlier": lambda rng, n: np.append(rng.normal(0.5, 1e-7, n - 1), rng.random()),
}
