"""Intervals from scores files, against Gaffke's bound as worked out elsewhere."""

import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oloproof import InputError, PluginError, StatisticalTest, check, compare, read_scores
from oloproof.evidence.cohort import Cohort
from oloproof.evidence.interval import interval_of
from tests.builders import bounds, paired, policy_of, rows_of, run_of

UNIT = (0, 1)
SCORE = st.none() | st.integers(0, 64).map(lambda step: step / 64)
PAIRS = st.lists(st.tuples(SCORE, SCORE), min_size=1, max_size=30)


def near(*expected):
    return pytest.approx(expected, abs=1e-6)


def difference(pairs, scale=UNIT):
    return compare(*(run_of(side, scale=scale) for side in zip(*pairs, strict=True))).metrics[0]


@pytest.mark.parametrize(
    ("values", "scale", "lower", "upper"),
    [
        ([1] * 45 + [0] * 5, None, 0.781865, 0.966725),
        ([1] * 5, None, 0.478176, 1),
        ([1] * 40 + [0] * 7 + [None] * 3, None, 0.662817, 0.941808),
        ([1] * 3 + [2] * 5 + [3] * 2, (1, 3), 1.427626, 2.418615),
        ([5] * 5, (1, 5), 2.912705, 5),
        ([0.5], UNIT, 0.0125, 0.9875),
        ([0.1, 0.25, 0.4, 0.55, 0.6, 0.72, 0.8, 0.85, 0.9, 1], UNIT, 0.371026, 0.802205),
    ],
)
def test_one_run(values, scale, lower, upper):
    assert bounds(check(run_of(values, scale=scale)).metrics[0]) == near(lower, upper)


@pytest.mark.parametrize(
    ("counts", "lower", "upper"),
    [((0, 0, 50), -0.071122, 0.071122), ((21, 13, 116), -0.029676, 0.136336)],
)
def test_two_runs(counts, lower, upper):
    assert bounds(compare(*paired(*counts)).metrics[0]) == near(lower, upper)


def test_a_million_pairs():
    sides = ([0, 1, 1], [1, 0, 1])
    frames = (pl.DataFrame({"passed": np.repeat(s, [300_000, 200_000, 500_000])}) for s in sides)
    runs = (f.with_row_index("case_id").with_columns(criterion=pl.lit("m")) for f in frames)

    assert bounds(compare(*runs).metrics[0]) == near(0.098627, 0.101373)


@pytest.mark.parametrize("lapse", [[None] * 5, []], ids=["empty cell", "absent row"])
def test_a_missing_case_keeps_the_side_that_is_known(lapse):
    before = run_of([0] * 12 + [1] * 38)
    (metric,) = compare(before, run_of([1] * 12 + [0] * 3 + [1] * 30 + lapse)).metrics

    assert bounds(metric) == near(-0.115817, 0.341319)
    assert (metric.estimate, metric.n, metric.missing) == near(9 / 45, 45, 5)


def test_a_criterion_with_no_score_is_reported():
    (metric,) = check(run_of([None] * 4, scale=(1, 5))).metrics

    assert (metric.estimate, metric.n, metric.missing, *bounds(metric)) == (None, 0, 4, 1, 5)


def test_a_case_under_another_criterion_is_missing_unless_only_listed_cases_apply():
    rows = rows_of([1] * 5) + rows_of([1] * 8, "other")
    listed = policy_of({"min": 0.1}, metrics={"m": {"applies_to": "listed_cases"}})
    everywhere, only_listed = check(rows).metrics[0], check(rows, listed).metrics[0]

    assert (everywhere.missing, everywhere.excluded) == (3, 0)
    assert (only_listed.missing, only_listed.excluded) == (0, 3)
    assert only_listed.lower == pytest.approx(0.025 ** (1 / 5))


def test_a_case_that_either_run_lists_cannot_be_excluded():
    listed = policy_of({"min": 0.1}, metrics={"m": {"applies_to": "listed_cases"}})
    report = compare(run_of([1] * 8), run_of([1] * 5), listed)

    assert report.metrics[0].missing == report.decisions[0].missing == 3


def test_groups_are_filled_and_then_weigh_equally():
    ids = ["q1-a", "q1-b", "q1-c", "q1-d", "q2-a", "q3-a"]
    rows = rows_of([1, 1, 0, None, 1], ids=ids[:5]) + rows_of([1] * 6, "other", ids=ids)
    metric = check(rows, policy_of({"min": 0.1}, group_by=r"^(q\d+)-")).metrics[0]
    worst, best = (check(run_of(v, scale=UNIT)).metrics[0] for v in ([0.5, 1, 0], [0.75, 1, 1]))

    assert bounds(metric) == near(worst.lower, best.upper)
    assert (metric.estimate, metric.groups, metric.missing) == near((2 / 3 + 1) / 2, 3, 2)


def test_an_id_outside_every_group_is_refused():
    with pytest.raises(InputError, match='such as "stray"'):
        check(run_of([1, 1], ids=["q1-a", "stray"]), policy_of({"min": 0.1}, group_by=r"^(q\d+)-"))


@given(PAIRS)
def test_swapping_the_runs_mirrors_the_interval(pairs):
    forward, backward = difference(pairs), difference([pair[::-1] for pair in pairs])

    assert bounds(backward) == (-forward.upper, -forward.lower)


@given(PAIRS, st.sampled_from([0.001, 4, 1e6]), st.sampled_from([-5, 0, 100]))
def test_rescaling_changes_nothing(pairs, factor, start):
    moved = [[None if v is None else start + v * factor for v in pair] for pair in pairs]
    rescaled = difference(moved, (start, start + factor))

    assert (rescaled.lower / factor, rescaled.upper / factor) == near(*bounds(difference(pairs)))


@given(PAIRS, st.randoms())
def test_blanking_a_score_never_narrows_the_interval(pairs, chance):
    blanked = [list(pair) for pair in pairs]
    chance.choice(blanked)[chance.randrange(2)] = None
    whole, holed = difference(pairs), difference(blanked)

    assert holed.lower <= whole.lower + 1e-9
    assert holed.upper >= whole.upper - 1e-9


@given(*[st.dictionaries(st.text("abé", min_size=1, max_size=2), SCORE, min_size=1)] * 2)
def test_cases_pair_by_id_alone(before, after):
    runs = (run_of([*side.values()], scale=UNIT, ids=[*side]) for side in (before, after))
    by_hand = difference([(before.get(case), after.get(case)) for case in before | after])

    assert compare(*runs).metrics[0] == by_hand


def test_blanks_cannot_lend_the_bootstrap_its_thirty_cases():
    policy = policy_of({"max": 0.99}, metrics={"m": {"method": "bootstrap"}})
    (decision,) = check(run_of([0.1, 0.2] * 14 + [None] * 2, scale=UNIT), policy).decisions

    assert decision.reason == "no_interval"


@pytest.mark.parametrize(
    "bound",
    [
        lambda s, a: math.nan,
        lambda s, a: s.high,
        lambda s, a: 9,
        lambda s, a: "x",
        lambda s, a: 1 / 0,
    ],
)
def test_a_method_that_gives_nonsense_decides_nothing(bound):
    observed = Cohort([read_scores(rows_of([1, 0]))]).observe("m", 0, listed_only=False)

    with pytest.raises(PluginError, match="odd"):
        interval_of(observed, StatisticalTest("odd", "1", True, bound), 0.95)
