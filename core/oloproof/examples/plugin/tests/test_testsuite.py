from pathlib import Path

import pytest

from oloproof import InputError, check, read_source
from oloproof.testing import check_source

REPORT = Path(__file__).with_name("report.xml")


def test_the_source_keeps_the_contract():
    check_source("testsuite", report=REPORT, private=["PRIVATE"])


def test_a_test_that_could_not_run_is_missing():
    [passed] = check(read_source("testsuite", report=REPORT)).metrics

    assert (passed.n, passed.missing) == (3, 1)
    assert passed.estimate == pytest.approx(2 / 3)


def test_another_kind_of_file_is_refused():
    with pytest.raises(InputError, match="not a JUnit XML report"):
        read_source("testsuite", report=__file__)
