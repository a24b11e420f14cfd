"""A score source: each test in a JUnit XML report is a case, which passed or failed."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from pydantic import Field

from oloproof import InputError, Model, Score, ScoreSource, hookimpl


class Options(Model):
    report: Path = Field(description="The report, as `pytest --junitxml` writes it.")


def read(options: Options) -> Iterator[Score]:
    try:
        report = ElementTree.parse(options.report)
    except (OSError, ElementTree.ParseError) as error:
        raise InputError(f"{options.report} is not a JUnit XML report: {error}") from None
    for test in report.iter("testcase"):
        outcomes = {child.tag for child in test}
        # A test that could not run is missing: dropping it would flatter the pass rate.
        passed = None if outcomes & {"error", "skipped"} else "failure" not in outcomes
        yield Score(f"{test.get('classname')}.{test.get('name')}", "passed", passed)


@hookimpl
def oloproof_score_sources() -> list[ScoreSource]:
    return [ScoreSource(name="testsuite", options=Options, read=read, arguments=("report",))]
