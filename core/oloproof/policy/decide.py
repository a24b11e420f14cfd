"""Measures metrics and decides rules. Every PASS in the product comes from here."""

from typing import Any, NamedTuple

import numpy as np

from oloproof.evidence.cohort import Cohort
from oloproof.evidence.interval import Interval, bounds_between, interval_of, method_named
from oloproof.evidence.observed import Observed
from oloproof.judges.labels import Labels
from oloproof.judges.standing import Standing, standing_of
from oloproof.policy.bars import Bar
from oloproof.policy.judged import corrected_figures, requirements_of, reversing_bias, reversing_gap
from oloproof.policy.model import MetricSettings, Policy, Rule
from oloproof.policy.plan import cases_needed
from oloproof.policy.records import Decision, Metric, State

UNDECIDED: State = "INSUFFICIENT_EVIDENCE"


class Subject(NamedTuple):
    """Which run of a cohort is measured, and against which other, if any."""

    candidate: int
    baseline: int | None = None


class Decider:
    """Decides rules on a cohort's runs, under one policy and at one level."""

    def __init__(self, cohort: Cohort, policy: Policy | None, labels: Labels, level: float) -> None:
        self.cohort = cohort
        self.policy = policy
        self.labels = labels
        self.level = level
        self._metrics: dict[tuple[str, Subject], Metric] = {}
        self._standings: dict[str, Standing] = {}
        self._latest: tuple[tuple[str, Subject], Observed] | None = None

    def settings(self, criterion: str) -> MetricSettings:
        return self.policy.settings(criterion) if self.policy else MetricSettings()

    def observe(self, criterion: str, subject: Subject) -> Observed:
        # Only the latest is kept: at a million cases, each is tens of megabytes.
        if self._latest is None or self._latest[0] != (criterion, subject):
            listed_only = self.settings(criterion).applies_to == "listed_cases"
            observed = self.cohort.observe(criterion, *subject, listed_only=listed_only)
            self._latest = (criterion, subject), observed
        return self._latest[1]

    def metric(self, criterion: str, subject: Subject) -> Metric:
        if (criterion, subject) not in self._metrics:
            instrument, observed = (
                self.cohort.instrument(criterion),
                self.observe(criterion, subject),
            )
            method = method_named(self.settings(criterion).method)
            interval = interval_of(observed, method, self.level) if instrument.scale else None
            self._metrics[criterion, subject] = Metric(
                metric=criterion,
                estimate=observed.estimate,
                lower=interval.lower if interval else None,
                upper=interval.upper if interval else None,
                level=self.level,
                method=method.name,
                n=observed.n,
                missing=observed.missing,
                excluded=observed.excluded,
                evaluator=instrument.id,
                paired=subject.baseline is not None,
                kind=instrument.kind,
                scale=instrument.scale,
                groups=observed.groups,
                method_version=method.version,
                guaranteed=method.guaranteed,
            )
        return self._metrics[criterion, subject]

    def standing(self, criterion: str) -> Standing:
        if criterion not in self._standings:
            instrument = self.cohort.instrument(criterion)
            is_measured = self.settings(criterion).measured or any(
                run.execution and criterion in run.execution.measured for run in self.cohort.runs
            )
            self._standings[criterion] = standing_of(
                instrument,
                self.labels,
                requirements_of(self.policy),
                is_measured=is_measured,
                runs={run.id for run in self.cohort.runs},
            )
        return self._standings[criterion]

    def may_rely_on(self, criterion: str) -> bool:
        assert self.policy is not None
        return not self.policy.require_validated_evaluators or self.standing(criterion).trusted

    def decide(self, rule: Rule, subject: Subject) -> Decision:
        """Decide a rule. A run rule looks at the subject's candidate alone."""
        assert self.policy is not None
        if rule.kind is None:
            subject = Subject(subject.candidate)
        metric = self.metric(rule.metric, subject)
        bar = Bar.of(rule, self.policy.direction_of(rule))
        if rule.form in ("min", "max") and self.settings(rule.metric).correct_with_labels:
            answer = self._weigh_corrected(bar, metric, subject)
        elif not self.may_rely_on(rule.metric):
            answer = {"state": UNDECIDED, "reason": "evaluator_not_validated"}
        elif rule.max_failures is not None:
            answer = self._count_failures(rule, rule.max_failures, subject, metric)
        elif metric.lower is None or metric.upper is None:
            answer = {"state": UNDECIDED, "reason": "no_interval"}
        else:
            answer = self._weigh(bar, Interval(metric.lower, metric.upper), rule.metric, subject)
        about = {"rule": rule.id, "form": rule.form, "max_failures": rule.max_failures}
        decision = Decision.model_validate(
            vars(metric) | about | {"floor": bar.floor, "ceiling": bar.ceiling} | answer
        )
        if decision.state != "PASS" or decision.corrected:
            return decision
        standing, runs = self.standing(rule.metric), self.cohort.runs
        if subject.baseline is None:
            bias = reversing_bias(decision, standing, self.policy.direction_of(rule))
        else:
            sides = runs[subject.baseline].id, runs[subject.candidate].id
            bias = reversing_gap(decision, standing, *sides)
        doubt = {"state": UNDECIDED, "reason": "judge_bias_could_reverse", "bias": bias}
        return decision.model_copy(update=doubt) if bias else decision

    def _weigh_corrected(self, bar: Bar, metric: Metric, subject: Subject) -> dict[str, Any]:
        figures = corrected_figures(metric, self.cohort.runs[subject.candidate], self.labels)
        state = bar.state(Interval(figures["lower"], figures["upper"]))
        return figures | {"state": state, "reason": bar.reason(state)}

    def _weigh(
        self, bar: Bar, interval: Interval, criterion: str, subject: Subject
    ) -> dict[str, Any]:
        state = bar.state(interval)
        answer: dict[str, Any] = {"state": state, "reason": bar.reason(state)}
        if state == UNDECIDED:
            observed = self.observe(criterion, subject)
            method = method_named(self.settings(criterion).method)
            if observed.missing:
                alone = bounds_between(observed.complete, observed.complete, method, self.level)
                answer["missing_alone"] = alone is not None and bar.state(alone) != UNDECIDED
            answer["cases_needed"] = cases_needed(observed, bar, method, self.level)
        return answer

    def _count_failures(
        self, rule: Rule, most: int, subject: Subject, metric: Metric
    ) -> dict[str, Any]:
        assert self.policy is not None
        failing = 1.0 if self.policy.direction_of(rule) == "minimize" else 0.0
        failures = int(np.sum(self.cohort.values(subject.candidate, rule.metric) == failing))
        execution = self.cohort.runs[subject.candidate].execution
        unknown = metric.missing + (
            execution.look.cases_left if execution and execution.look else 0
        )
        counts = {"failures": failures, "missing": unknown}
        if failures > most:
            return counts | {"state": "FAIL", "reason": "too_many_failures"}
        if failures + unknown <= most:
            return counts | {"state": "PASS", "reason": "failures_within_limit"}
        return counts | {"state": UNDECIDED, "reason": "missing_cases_could_exceed_limit"}
