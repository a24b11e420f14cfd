"""Picks the best candidate that has proved every rule, and tests its lead."""

from collections.abc import Mapping
from dataclasses import replace

from oloproof.errors import InputError, quoted, suggest
from oloproof.evidence.cohort import Cohort
from oloproof.evidence.observed import mean_of
from oloproof.judges.labels import Labels
from oloproof.models import digest_of
from oloproof.policy.decide import Decider, Subject
from oloproof.policy.fit import check_fit
from oloproof.policy.gate import require_finished
from oloproof.policy.model import Policy, Rule
from oloproof.scores.run import Run
from oloproof.selection.records import Candidate, Objective, Outcome, SelectionRecord

CANDIDATES_LIMIT = 1000


def check_selectable(policy: Policy, objective: Objective) -> None:
    """Refuse a policy that no selection can use. This needs no run, so it can come first."""
    if policy.early_stopping:
        raise InputError(
            f"{policy.place('early_stopping')}: a selection needs every candidate on every case. "
            "Remove early_stopping."
        )
    for index, rule in enumerate(policy.rules):
        if rule.kind:
            raise InputError(
                f"{policy.place('rules', index)}: {quoted(rule.id)} compares two runs, but each "
                "candidate is decided alone. Use min, max or max_failures."
            )
    stated = {policy.settings(objective.metric).direction}
    for rule in (rule for rule in policy.rules if rule.metric == objective.metric):
        stated.add(
            policy.direction_of(rule) or ("maximize" if rule.form == "max_failures" else None)
        )
    if stated - {None, objective.direction}:
        raise InputError(
            f"{policy.place('metrics', objective.metric, 'direction')}: the objective is to "
            f"{objective.direction} {quoted(objective.metric)}, and the policy takes the opposite "
            "direction. Make them agree."
        )


def choose(
    candidates: Mapping[str, Run], objective: Objective, policy: Policy, labels: Labels
) -> SelectionRecord:
    check_selectable(policy, objective)
    runs = [replace(candidates[name], name=name) for name in sorted(candidates)]
    criteria = sorted({objective.metric, *(rule.metric for rule in policy.rules)})
    cohort = _cohort_of(runs, criteria, objective, policy)
    # The one that clears a threshold by luck is just the one that would be picked.
    level = 1 - (1 - policy.confidence_level) / len(runs)
    decider = Decider(cohort, policy, labels, level)
    is_trusted = decider.may_rely_on(objective.metric)
    entries = [_decide_alone(decider, i, objective, is_trusted) for i in range(len(runs))]
    ranked = _ranked(decider, entries, objective)
    beaten = [c.lead is not None and c.lead.state == "PASS" for c in ranked[1:]]
    standings = tuple(map(decider.standing, criteria))
    inputs = {
        "format": 1,
        "candidates": {run.name: run.id for run in runs},
        "objective": objective.model_dump(),
        "policy": policy.digest,
        "labels": labels.about(standing.evaluator for standing in standings).text(),
        "measured": [s.criterion for s in standings if s.status == "measured"],
        "retried": [entry.retried for entry in entries],
    }
    return SelectionRecord(
        id=f"sel_{digest_of(inputs)[:32]}",
        outcome=_outcome(len(ranked), beaten),
        selected=ranked[0].name if ranked else None,
        runner_up=ranked[1].name if len(ranked) > 1 else None,
        in_contention=tuple(c.name for c, won in zip(ranked[1:], beaten, strict=True) if not won),
        level=level,
        candidates=(*ranked, *(entry for entry in entries if not entry.qualified)),
        reason=None if is_trusted else "evaluator_not_validated",
        objective=objective,
        evaluators=standings,
        policy=policy,
    )


def _cohort_of(
    runs: list[Run], criteria: list[str], objective: Objective, policy: Policy
) -> Cohort:
    if not 0 < len(runs) <= CANDIDATES_LIMIT:
        raise InputError(f"A selection takes from 1 to {CANDIDATES_LIMIT:,} candidates.")
    cohort = Cohort(runs, policy.group_by)
    check_fit(policy, cohort)
    for run in runs:
        require_finished(run)
        for criterion in criteria:
            if criterion not in run.instruments:
                raise InputError(
                    f"The candidate {run.label} has no metric {quoted(criterion)}, which the "
                    f"selection needs. {suggest(criterion, run.instruments)}"
                )
    if cohort.instrument(objective.metric).lower_is_better and objective.direction == "maximize":
        raise InputError(f"Lower is better for {quoted(objective.metric)}. Minimize the objective.")
    return cohort


def _decide_alone(decider: Decider, index: int, objective: Objective, trusted: bool) -> Candidate:
    assert decider.policy is not None
    run, subject = decider.cohort.runs[index], Subject(index)
    decisions = tuple(decider.decide(rule, subject) for rule in decider.policy.rules)
    qualified = trusted and all(decision.state == "PASS" for decision in decisions)
    metric = decider.metric(objective.metric, subject)
    observed = decider.observe(objective.metric, subject)
    worst = observed.lowest if objective.direction == "maximize" else observed.highest
    return Candidate(
        name=run.name or run.id,
        run=run.id,
        qualified=qualified,
        decisions=decisions,
        objective=metric,
        retried=run.execution.retried if run.execution else 0,
        ranked_on=mean_of(worst) if qualified else None,
    )


def _ranked(decider: Decider, entries: list[Candidate], objective: Objective) -> list[Candidate]:
    """Rank the qualified, and test the first against each of the others."""
    sign = 1 if objective.direction == "minimize" else -1
    # Twelve digits, so that rounding in a sum cannot break a tie that the names should.
    order = sorted(
        (sign * float(f"{entry.ranked_on:.12g}"), entry.name, index)
        for index, entry in enumerate(entries)
        if entry.qualified
    )
    rule = Rule(id="lead", kind="superiority", **objective.model_dump())
    ranked = []
    for rank, (_, _, index) in enumerate(order, start=1):
        lead = decider.decide(rule, Subject(order[0][2], index)) if rank > 1 else None
        ranked.append(entries[index].model_copy(update={"rank": rank, "lead": lead}))
    return ranked


def _outcome(qualified: int, beaten: list[bool]) -> Outcome:
    if qualified < 2:
        return "selected_only_qualifier" if qualified else "none_qualified"
    return "selected_lead_established" if beaten[0] else "selected_lead_not_established"
