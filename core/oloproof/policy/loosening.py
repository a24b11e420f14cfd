"""Names each bar that a policy has lowered or removed since a base policy."""

from collections.abc import Iterator

from oloproof.policy.model import Policy, Rule
from oloproof.policy.records import Loosening


def loosenings(base: Policy, policy: Policy) -> Iterator[Loosening]:
    yield from _settings(base, policy)
    for metric in dict.fromkeys(rule.metric for rule in base.rules):
        was, now = base.settings(metric), policy.settings(metric)
        eased = {
            "measured": now.measured > was.measured,
            "applies_to": was.applies_to != now.applies_to == "listed_cases",
            "method": now.method != was.method,
            "correct_with_labels": now.correct_with_labels != was.correct_with_labels,
        }
        for key in filter(eased.get, eased):
            yield _change(f"{metric}.{key}", getattr(was, key), getattr(now, key))
    for old in base.rules:
        if not any(_implies(policy, new, base, old) for new in policy.rules):
            new = next((rule for rule in policy.rules if rule.id == old.id), None)
            now_asks = _spelt(policy, new) if new else None
            yield Loosening(bar=f"rule {old.id}", was=_spelt(base, old), now=now_asks)


def _settings(base: Policy, policy: Policy) -> Iterator[Loosening]:
    for key in ("confidence_level", "require_validated_evaluators", "minimum_evaluator_agreement"):
        if getattr(policy, key) < getattr(base, key):
            yield _change(key, getattr(base, key), getattr(policy, key))
    was, now = base.maximum_evaluator_bias, policy.maximum_evaluator_bias
    if was is not None and (now is None or now > was):
        yield _change("maximum_evaluator_bias", was, now)
    if set(base.blocking) - set(policy.blocking):
        yield _change("block_on", ", ".join(base.blocking), ", ".join(policy.blocking) or None)
    # Any regrouping changes how cases weigh, which can hide the bad ones in one group.
    if policy.group_by != base.group_by:
        yield _change("group_by", base.group_by or "not set", policy.group_by)


def _change(bar: str, was: object, now: object) -> Loosening:
    def spelt(value: object) -> str:
        return str(value).lower() if isinstance(value, bool) else str(value)

    return Loosening(bar=bar, was=spelt(was), now=None if now is None else spelt(now))


def _implies(policy: Policy, new: Rule, base: Policy, old: Rule) -> bool:
    """Whether passing the new rule is at least as hard, whatever it is called."""
    if new.metric != old.metric:
        return False
    is_directed = old.form not in ("min", "max", "equivalence")
    directions = {policy.direction_of(new) or "maximize", base.direction_of(old) or "maximize"}
    if is_directed and len(directions) > 1:
        return False
    if new.form != old.form and not (old.kind == "non_inferiority" and new.kind):
        return False
    return _slack(new) <= _slack(old)


def _slack(rule: Rule) -> float:
    return -rule.min if rule.min is not None else rule.max or rule.max_failures or rule.margin or 0


def _spelt(policy: Policy, rule: Rule) -> str:
    fields = rule.model_dump(exclude={"id"}) | {"direction": policy.direction_of(rule)}
    return ", ".join(f"{key}: {value}" for key, value in fields.items() if value is not None)
