"""The plan for every rule of a policy, at the observed effect or at a supposed one."""

from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field

from oloproof.errors import InputError, quoted
from oloproof.evidence.interval import method_named
from oloproof.evidence.observed import Observed, mean_of
from oloproof.hookspecs import Sample
from oloproof.models import Model
from oloproof.policy.bars import Bar
from oloproof.policy.decide import Decider, Subject
from oloproof.policy.model import Rule
from oloproof.policy.plan import cases_needed
from oloproof.policy.records import Decision, RunSummary


class Need(Model):
    """A rule's present answer, the true value supposed, and the cases that would then do."""

    decision: Decision
    supposed: float | None
    cases_needed: int | None


class PlanRecord(Model):
    schema_version: Literal[1] = Field(default=1, alias="schema")
    runs: tuple[RunSummary, ...]
    needs: tuple[Need, ...]
    not_checked: tuple[str, ...]


def need_of(decider: Decider, rule: Rule, subject: Subject, effect: float | None) -> Need:
    """Plan one rule. `effect` is a comparison's true gain, or a run's lead over its threshold."""
    decision = decider.decide(rule, subject)
    if rule.max_failures is not None or decision.corrected or not decision.n:
        return Need(decision=decision, supposed=None, cases_needed=None)
    if rule.kind is None and subject.baseline is not None:
        subject, effect = Subject(subject.candidate), None
    bar = Bar(decision.floor, decision.ceiling, "")
    observed = decider.observe(rule.metric, subject)
    supposed = observed.estimate
    if effect is not None:
        start = 0.0 if rule.kind else rule.min or rule.max or 0.0
        supposed = start + (effect if bar.floor is not None else -effect)
        if not observed.complete.low <= supposed <= observed.complete.high:
            raise InputError(
                f"--effect {effect:g} takes {quoted(rule.metric)} off its scale. Write it in the "
                "metric's units, such as 0.05 for 5 points."
            )
        observed, bar = _supposing(observed, bar, supposed, decision.kind == "pass_fail")
    method = method_named(decider.settings(rule.metric).method)
    needed = cases_needed(observed, bar, method, decider.level)
    return Need(decision=decision, supposed=supposed, cases_needed=needed)


def _supposing(observed: Observed, bar: Bar, mean: float, is_verdict: bool) -> tuple[Observed, Bar]:
    """Move the complete cases to a mean. The missing ones cost what they cost now."""
    is_whole = is_verdict and observed.groups is None
    moved = (_verdicts_at if is_whole else _scores_at)(observed.complete, mean)
    now = mean_of(observed.complete)
    floor = None if bar.floor is None else bar.floor + now - mean_of(observed.lowest)
    ceiling = None if bar.ceiling is None else bar.ceiling + now - mean_of(observed.highest)
    return replace(observed, lowest=moved, highest=moved), Bar(floor, ceiling, bar.name)


def _verdicts_at(sample: Sample, mean: float) -> Sample:
    """Keep the share of cases that change, as far as the supposed mean allows."""
    changing = float(np.average(sample.values != 0, weights=sample.counts)) if sample.low else 0.0
    changing = max(changing, abs(mean))
    shares = np.array([(changing - mean) / 2, 1 - changing, (changing + mean) / 2])
    counts = np.rint(shares * 10**9).astype(np.int64)
    return sample._replace(values=np.array([-1.0, 0.0, 1.0])[counts > 0], counts=counts[counts > 0])


def _scores_at(sample: Sample, mean: float) -> Sample:
    """Shift every score by one amount, stopping each at the end of the scale."""
    low, high = sample.low - sample.high, sample.high - sample.low
    for _ in range(40):
        shift = (low + high) / 2
        shifted = sample._replace(values=(sample.values + shift).clip(sample.low, sample.high))
        low, high = (shift, high) if mean_of(shifted) < mean else (low, shift)
    values, merged = np.unique(shifted.values, return_inverse=True)
    return sample._replace(
        values=values, counts=np.bincount(merged, sample.counts).astype(np.int64)
    )
