"""One-sided tests that a judge does better than chance, with every unknown case at its worst."""

import math
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from oloproof.evidence.observed import Values

Ranks = NDArray[np.intp]

# Cochran's rule: with fewer cases expected in a cell, a normal approximation is not to be trusted.
_FEWEST_EXPECTED = 5
_MOST_SPLITS = 64


def verdicts_p(judge: Values, person: Values) -> float:
    """Fisher's exact test. Wherever a verdict is unknown, the two are taken to disagree."""
    judge = np.where(np.isnan(judge), 1 - person, judge)
    person = np.where(np.isnan(person), 1 - judge, person)
    both, judge_only, person_only, neither = (
        int(np.sum((judge == j) & (person == p))) for j in (1, 0) for p in (1, 0)
    )
    unknown = int(np.isnan(judge).sum())
    # The worst split is near the one that evens out the two kinds of error.
    even = min(max((person_only + unknown - judge_only) // 2, 0), unknown)
    splits = range(max(0, even - _MOST_SPLITS), min(unknown, even + _MOST_SPLITS) + 1)
    return max(fisher_p(both, judge_only + i, person_only + unknown - i, neither) for i in splits)


def fisher_p(both: int, judge_only: int, person_only: int, neither: int) -> float:
    """Return the chance that as many cases pass with both, were the two unrelated."""
    below, above = min(both, neither), min(judge_only, person_only)
    shift = np.arange(-below, above, dtype=np.float64)
    ratios = (judge_only - shift) * (person_only - shift)
    ratios /= (both + shift + 1) * (neither + shift + 1)
    logs = np.concatenate(([0.0], np.log(ratios).cumsum()))
    weights = np.exp(logs - logs.max())
    return min(1.0, float(weights[below:].sum() / weights.sum()))


def scores_p(judge: Values, person: Values) -> float:
    """Kendall's tau, allowing for ties. Each pair with an unknown case counts as discordant.

    Where nearly all scores tie, its normal approximation would let one lucky match through, so
    Fisher's test on high against low scores must then agree.
    """
    is_known = ~np.isnan(judge + person)
    cases, known = len(judge), int(is_known.sum())
    (judge_ranks, judge_ties), (person_ranks, person_ties) = (
        np.unique(values[is_known], return_inverse=True, return_counts=True)[1:]
        for values in (judge, person)
    )
    if min(len(judge_ties), len(person_ties)) < 2 or cases < 3:
        return 1.0
    lead = _concordance(judge_ranks, person_ranks) - math.comb(cases, 2) + math.comb(known, 2)
    p = NormalDist().cdf(-lead / math.sqrt(_variance(cases, judge_ties, person_ties)))
    halves = np.full((2, cases), np.nan)
    halves[:, is_known] = _is_high(judge_ranks, judge_ties), _is_high(person_ranks, person_ties)
    highs = np.nansum(halves, axis=1)
    if np.minimum(highs, known - highs).prod() < _FEWEST_EXPECTED * cases:
        return max(p, verdicts_p(*halves))
    return p


def _is_high(ranks: Ranks, ties: Ranks) -> NDArray[np.bool_]:
    """Cut the scores in two, as evenly as their ties allow."""
    return ranks > int(np.abs(2 * ties.cumsum()[:-1] - len(ranks)).argmin())


def _concordance(ours: Ranks, theirs: Ranks) -> int:
    """Count the pairs of cases that both put in one order, less those put in opposite orders."""
    opposite = theirs.max() - theirs
    return _inversions(ours, opposite) - _inversions(ours, theirs)


def _inversions(ours: Ranks, theirs: Ranks) -> int:
    """Count the pairs where ours rises and theirs falls, by the first bit where theirs differ."""
    ranks, total = theirs[np.lexsort((theirs, ours))], 0
    for bit in reversed(range(int(ranks.max()).bit_length())):
        prefixes, ones = ranks >> (bit + 1), (ranks >> bit) & 1
        before = ones.cumsum() - ones
        total += int((before - before[np.searchsorted(prefixes, prefixes)])[ones == 0].sum())
        ranks = ranks[np.argsort(ranks >> bit, kind="stable")]
    return total


def _variance(n: int, our_ties: Ranks, their_ties: Ranks) -> float:
    """Return the variance of the concordance under chance, given the sizes of the ties."""

    def untied(ties: Values) -> tuple[float, float]:
        pairs = ties * (ties - 1)
        return n * (n - 1) - pairs.sum(), n * (n - 1) * (n - 2) - (pairs * (ties - 2)).sum()

    (our_pairs, our_triples), (their_pairs, their_triples) = (
        untied(ties.astype(np.float64)) for ties in (our_ties, their_ties)
    )
    triples = our_triples * their_triples / (9 * n * (n - 1) * (n - 2))
    return float(triples + our_pairs * their_pairs / (2 * n * (n - 1)))
