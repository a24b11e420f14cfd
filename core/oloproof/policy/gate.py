"""Decides a whole policy on one run or two, and turns the decisions into a verdict."""

from collections.abc import Sequence

from oloproof.errors import InputError
from oloproof.evidence.changes import largest_changes, mismatch_of
from oloproof.evidence.cohort import Cohort
from oloproof.judges.labels import Labels
from oloproof.policy.decide import Decider, Subject
from oloproof.policy.fit import check_fit
from oloproof.policy.forecast import PlanRecord, need_of
from oloproof.policy.loosening import loosenings
from oloproof.policy.model import Policy, Rule
from oloproof.policy.records import Decision, Gate, Loosening, ReportRecord, RunSummary
from oloproof.scores.run import Run

DEFAULT_LEVEL = 0.95


def report_on(
    runs: Sequence[Run], policy: Policy | None, labels: Labels, base_policy: Policy | None = None
) -> ReportRecord:
    """Report on one run, or on a baseline and a candidate."""
    decider, subject = _prepare(runs, policy, labels)
    cohort, is_paired = decider.cohort, subject.baseline is not None
    rules, not_checked = _applicable(policy, subject)
    decisions = tuple(decider.decide(rule, subject) for rule in rules)
    changes = (largest_changes(cohort, criterion) for criterion in cohort.criteria if is_paired)
    loosened: tuple[Loosening, ...] = ()
    if base_policy:
        if policy is None:
            raise InputError("A base policy needs a policy to compare with. Add --policy.")
        loosened = tuple(loosenings(base_policy, policy))
    return ReportRecord(
        runs=tuple(map(RunSummary.of, runs)),
        metrics=tuple(decider.metric(criterion, subject) for criterion in cohort.criteria),
        decisions=decisions,
        gate=_gate(policy, decisions, not_checked) if policy else None,
        evaluators=tuple(map(decider.standing, cohort.criteria)),
        changes=tuple(change for of_criterion in changes for change in of_criterion),
        mismatch=mismatch_of(cohort) if is_paired else None,
        loosened=loosened,
        policy=policy,
    )


def plan_for(
    runs: Sequence[Run], policy: Policy, labels: Labels, effect: float | None
) -> PlanRecord:
    """Say how many cases each rule needs."""
    decider, subject = _prepare(runs, policy, labels)
    rules, not_checked = _applicable(policy, subject)
    return PlanRecord(
        runs=tuple(map(RunSummary.of, runs)),
        needs=tuple(need_of(decider, rule, subject, effect) for rule in rules),
        not_checked=not_checked,
    )


def require_finished(run: Run) -> None:
    """Refuse a run that stopped early: it stopped when it looked good, or bad."""
    if run.execution and run.execution.look and run.execution.look.cases_left:
        raise InputError(
            f"{run.label} stopped early, so it holds only for the policy that stopped it. Finish "
            "it first: run it again under a policy without early_stopping."
        )


def _prepare(runs: Sequence[Run], policy: Policy | None, labels: Labels) -> tuple[Decider, Subject]:
    level = policy.confidence_level if policy else DEFAULT_LEVEL
    look = runs[0].execution.look if len(runs) == 1 and runs[0].execution else None
    if policy and look and look.policy == policy.digest:
        level = 1 - (1 - level) * look.share
    else:
        for run in runs:
            require_finished(run)
    cohort = Cohort(runs, policy.group_by if policy else None)
    if policy:
        check_fit(policy, cohort)
    return Decider(cohort, policy, labels, level), Subject(1, 0) if len(runs) == 2 else Subject(0)


def _applicable(policy: Policy | None, subject: Subject) -> tuple[list[Rule], tuple[str, ...]]:
    """Return the rules that can be decided, and the IDs of those that lack a baseline."""
    rules = policy.rules if policy else ()
    if subject.baseline is not None:
        return list(rules), ()
    return [rule for rule in rules if not rule.kind], tuple(rule.id for rule in rules if rule.kind)


def _gate(policy: Policy, decisions: Sequence[Decision], not_checked: tuple[str, ...]) -> Gate:
    if not decisions:
        return Gate(verdict="BLOCK", exit_code=3, reason="no_baseline", not_checked=not_checked)
    unpassed = {decision.state for decision in decisions} - {"PASS"}
    if blocking := unpassed.intersection(policy.blocking):
        return Gate(
            verdict="BLOCK", exit_code=1 if "FAIL" in blocking else 3, not_checked=not_checked
        )
    return Gate(verdict="WARN" if unpassed else "ALLOW", exit_code=0, not_checked=not_checked)
