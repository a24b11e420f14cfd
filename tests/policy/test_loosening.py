import pytest

from oloproof import read_policy
from oloproof.policy.loosening import loosenings
from tests.builders import policy_of

NO_WORSE = {"kind": "non_inferiority", "margin": 0.1}
STRICT = {"require_validated_evaluators": True, "maximum_evaluator_bias": 0.1}


def lowered(base, policy):
    return [bar.bar for bar in loosenings(read_policy(base), read_policy(policy))]


@pytest.mark.parametrize(
    ("hard", "easy"),
    [
        ({"min": 0.9}, {"min": 0.8}),
        ({"max": 0}, {"max": 0.2}),
        ({"max_failures": 0}, {"max_failures": 1}),
        (NO_WORSE, NO_WORSE | {"margin": 0.2}),
        ({"kind": "superiority"}, NO_WORSE),
        ({"kind": "equivalence", "margin": 0.1}, NO_WORSE),
    ],
)
def test_easing_a_rule_is_named_and_tightening_is_not(hard, easy):
    assert lowered(policy_of(hard), policy_of(easy)) == ["rule r0"]
    assert lowered(policy_of(easy), policy_of(hard | {"id": "renamed"})) == []


@pytest.mark.parametrize("change", [{"metric": "other"}, {"direction": "minimize"}])
def test_turning_a_rule_elsewhere_is_named(change):
    assert lowered(policy_of(NO_WORSE), policy_of(NO_WORSE | change)) == ["rule r0"]


def test_a_removed_rule_is_named():
    assert lowered(policy_of({"min": 0.5}, NO_WORSE), policy_of({"min": 0.5})) == ["rule r1"]


@pytest.mark.parametrize(
    ("change", "bar"),
    [
        ({"confidence_level": 0.9}, "confidence_level"),
        ({"require_validated_evaluators": False}, "require_validated_evaluators"),
        ({"minimum_evaluator_agreement": 0.5}, "minimum_evaluator_agreement"),
        ({"maximum_evaluator_bias": None}, "maximum_evaluator_bias"),
        ({"warn_on": ["FAIL"]}, "block_on"),
        ({"group_by": "(.)"}, "group_by"),
        ({"metrics": {"m": {"measured": True}}}, "m.measured"),
        ({"metrics": {"m": {"method": "bootstrap"}}}, "m.method"),
        ({"metrics": {"m": {"applies_to": "listed_cases"}}}, "m.applies_to"),
        ({"metrics": {"m": {"correct_with_labels": True}}}, "m.correct_with_labels"),
        ({"metrics": {"m": {"direction": "minimize"}}}, "rule r0"),
    ],
)
def test_easing_a_setting_is_named(change, bar):
    assert lowered(policy_of(NO_WORSE, **STRICT), policy_of(NO_WORSE, **STRICT | change)) == [bar]
