"""Refuses a policy that does not fit the runs it is to decide."""

from collections.abc import Iterator

from oloproof.errors import FAULTS_SHOWN, InputError, fault_list, quoted, suggest
from oloproof.evidence.cohort import Cohort
from oloproof.evidence.interval import method_named
from oloproof.policy.model import Policy, Rule
from oloproof.scores.instrument import Instrument, describe


def check_fit(policy: Policy, cohort: Cohort) -> None:
    if faults := list(_faults(policy, cohort)):
        raise InputError(fault_list(faults, len(faults)))


def _faults(policy: Policy, cohort: Cohort) -> Iterator[str]:
    present = set(cohort.criteria)
    named = [(("metrics", name), name) for name in policy.metrics] + [
        (("rules", index, "metric"), rule.metric) for index, rule in enumerate(policy.rules)
    ]
    if absent := [(keys, name) for keys, name in named if name not in present]:
        for rank, (keys, name) in enumerate(absent):
            advice = suggest(name, cohort.criteria) if rank < FAULTS_SHOWN else ""
            yield f"{policy.place(*keys)}: no run has the metric {quoted(name)}. {advice}"
        return
    for name, settings in policy.metrics.items():
        instrument = cohort.instrument(name)
        try:
            method_named(settings.method)
        except InputError as error:
            yield f"{policy.place('metrics', name, 'method')}: {error}"
        if settings.measured and instrument.judge:
            yield (
                f"{policy.place('metrics', name, 'measured')}: {quoted(name)} is judged by "
                f"{quoted(instrument.judge)}, so it is not measured. Remove this, and validate "
                "the judge."
            )
        if settings.correct_with_labels and instrument.kind == "score":
            yield (
                f"{policy.place('metrics', name, 'correct_with_labels')}: only a pass/fail "
                f"criterion can be corrected, and {quoted(name)} is a score. Validate it instead."
            )
    for index, rule in enumerate(policy.rules):
        for key, problem in _rule_faults(policy, rule, cohort.instrument(rule.metric)):
            yield f"{policy.place('rules', index, key)}: {problem}"


def _rule_faults(policy: Policy, rule: Rule, instrument: Instrument) -> Iterator[tuple[str, str]]:
    metric = quoted(rule.metric)
    direction = policy.direction_of(rule)
    is_directed = rule.form in ("superiority", "non_inferiority", "max_failures")
    if rule.form == "max_failures" and instrument.kind == "score":
        yield "max_failures", f"max_failures counts verdicts, and {metric} is a score. Use min."
    elif is_directed and instrument.lower_is_better and direction != "minimize":
        yield "direction", f"lower is better for {metric}. Write `direction: minimize`."
    elif is_directed and instrument.kind == "score" and direction is None:
        yield (
            "kind",
            f"{rule.form} on {metric} needs a direction, or a rise in cost could pass as a gain. "
            "Add `direction: maximize` or `direction: minimize`.",
        )
    if instrument.scale is None:
        return
    low, high = instrument.scale
    scale = describe("scale", instrument.scale)
    remedy = "Write it as a fraction, such as 0.05 for 5%." if high == 1 else "Use its units."
    for key, threshold in (("min", rule.min), ("max", rule.max)):
        if threshold is not None and not low <= threshold <= high:
            yield key, f"{key}: {threshold:.15g} is off {scale} of {metric}. {remedy}"
    if rule.margin is not None and rule.margin >= high - low:
        yield "margin", f"margin: {rule.margin:.15g} spans all of {scale} of {metric}. {remedy}"
