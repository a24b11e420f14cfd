"""Lays a result out as JUnit XML, which has a failure exactly when the exit code is not 0."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from oloproof import Decision, Report, Selection, printable, render


class Test(NamedTuple):
    name: str
    outcome: Literal["passed", "failure", "skipped"]
    reason: str
    sentence: str


def junit_xml(record: Report | Selection) -> str:
    root = Element("testsuites", name="oloproof")
    root.extend(list(_selection(record)) if isinstance(record, Selection) else [_report(record)])
    _count(root)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _report(report: Report) -> Element:
    blocking = report.policy.blocking if report.policy else ()
    tests = [_rule(decision, blocks=decision.state in blocking) for decision in report.decisions]
    answer = render.headline(report)
    if report.gate is None:
        tests.append(Test("gate", "skipped", "no_policy", answer))
    else:
        why = "Not checked without a baseline."
        tests += (Test(rule, "skipped", "no_baseline", why) for rule in report.gate.not_checked)
        if report.gate.reason:
            tests.append(Test("gate", "failure", report.gate.reason, answer))
    metrics = map(render.metric_line, report.metrics)
    notes = [answer, *render.caveats(report), *render.run_lines(report.runs), *metrics]
    # Named for no run, so that a CI system can follow a rule from one build to the next.
    return _suite("oloproof.gate", tests, notes)


def _selection(selection: Selection) -> Iterator[Element]:
    blocks = selection.selected is None
    answer = selection.sentences[0]
    choice = Test("selection", "failure" if blocks else "passed", selection.outcome, answer)
    yield _suite("oloproof.select", [choice], selection.sentences)
    for candidate in selection.candidates:
        yield _suite(
            f"oloproof.select.{printable(candidate.name)}",
            [_rule(decision, blocks=blocks) for decision in candidate.decisions],
            [render.candidate_status(candidate), render.metric_line(candidate.objective)],
        )


def _rule(decision: Decision, *, blocks: bool) -> Test:
    """A rule that is not established never shows as passed: if it does not block, it is skipped."""
    sentence = " ".join(filter(None, [render.rule_sentence(decision), render.plan_line(decision)]))
    reason = f"{decision.state}: {decision.reason}"
    if decision.state == "PASS":
        return Test(decision.rule, "passed", reason, sentence)
    return Test(decision.rule, "failure" if blocks else "skipped", reason, sentence)


def _suite(name: str, tests: Sequence[Test], notes: Iterable[str]) -> Element:
    suite = Element("testsuite", name=name, errors="0", time="0")
    for test in tests:
        case = SubElement(suite, "testcase", classname=name, name=printable(test.name), time="0")
        if test.outcome == "passed":
            SubElement(case, "system-out").text = test.sentence
        else:
            outcome = SubElement(case, test.outcome, type=test.reason, message=test.sentence)
            outcome.text = f"{test.reason}\n{test.sentence}"
    SubElement(suite, "system-out").text = "\n".join(notes)
    _count(suite)
    return suite


def _count(element: Element) -> None:
    for total, tag in (("tests", "testcase"), ("failures", "failure"), ("skipped", "skipped")):
        element.set(total, str(len(element.findall(f".//{tag}"))))
