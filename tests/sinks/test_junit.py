from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from junitparser import JUnitXml

import oloproof
from oloproof.testing import check_sink
from oloproof_junit.suites import junit_xml
from tests.builders import policy_of, rows_of, run_of, write

# 45 of 50 pass, so the interval is 0.782 to 0.967.
RUN = run_of([1] * 45 + [0] * 5)
PASSES, FAILS, UNDECIDED = {"min": 0.7}, {"min": 0.99}, {"min": 0.9}
NEEDS_BASELINE = {"kind": "superiority"}
OBJECTIVE = {"metric": "m", "direction": "maximize"}


def parsed(record):
    return JUnitXml.fromstring(junit_xml(record).encode())


def outcomes(suites):
    return {
        f"{case.classname} {case.name}": type(case.result[0]).__name__ if case.result else "Passed"
        for suite in suites
        for case in suite
    }


def test_it_conforms(tmp_path):
    check_sink("junit", path=tmp_path / "gate.xml")


def test_a_pipeline_writes_a_test_for_each_rule(cli):
    write("a.csv", rows_of([1] * 45 + [0] * 5))
    write("p.yaml", str(policy_of(PASSES, FAILS, UNDECIDED, NEEDS_BASELINE)))
    write("job.yaml", "candidate: a.csv\npolicy: p.yaml\nsinks: [{sink: junit, path: gate.xml}]")

    assert cli("pipeline", "job.yaml").exit_code == 1

    suites = JUnitXml.fromfile("gate.xml")
    assert outcomes(suites) == {
        "oloproof.gate r0": "Passed",
        "oloproof.gate r1": "Failure",
        "oloproof.gate r2": "Failure",
        "oloproof.gate r3": "Skipped",
    }
    assert (suites.tests, suites.failures, suites.skipped) == (4, 2, 1)
    assert 'type="INSUFFICIENT_EVIDENCE: interval_overlaps' in Path("gate.xml").read_text()
    assert "90.0% [78.1%, 96.7%]" in Path("gate.xml").read_text()


@given(
    st.lists(st.sampled_from([PASSES, FAILS, UNDECIDED, NEEDS_BASELINE]), min_size=1, max_size=3),
    st.sets(st.sampled_from(["FAIL", "INSUFFICIENT_EVIDENCE"])),
)
def test_it_fails_exactly_when_the_gate_blocks(rules, warn_on):
    report = oloproof.check(RUN, policy_of(*rules, warn_on=sorted(warn_on)))

    suites = parsed(report)

    assert bool(suites.failures) == bool(report.exit_code)
    assert list(outcomes(suites).values()).count("Passed") == rules.count(PASSES)


def test_nothing_passes_without_a_policy():
    assert outcomes(parsed(oloproof.check(RUN))) == {"oloproof.gate gate": "Skipped"}


@pytest.mark.parametrize(
    ("rule", "expected"),
    [(PASSES, ["Passed", "Passed", "Skipped"]), (FAILS, ["Failure", "Failure", "Failure"])],
)
def test_a_losing_candidate_fails_only_if_none_qualifies(rule, expected):
    selection = oloproof.select({"a": RUN, "b": run_of([0] * 50)}, OBJECTIVE, policy_of(rule))

    names = ["oloproof.select selection", "oloproof.select.a r0", "oloproof.select.b r0"]
    assert outcomes(parsed(selection)) == dict(zip(names, expected, strict=True))


def test_names_that_xml_cannot_hold_are_spelled_out():
    name = '<é&">]]>\x1b\ufffe'
    selection = oloproof.select({name: RUN}, OBJECTIVE, policy_of(PASSES | {"id": name}))

    spelled = r'<é&">]]>\x1b\ufffe'
    assert outcomes(parsed(selection))[f"oloproof.select.{spelled} {spelled}"] == "Passed"
