"""What the core does for every source."""

import pytest

from oloproof import (
    Attempt,
    Criterion,
    InputError,
    Model,
    PluginError,
    PositionalIds,
    Repeats,
    Score,
    ScoreSource,
    read_source,
    run_from_events,
)


def read(*events, **options):
    return run_from_events(events, name="tool", **options)


def values(run):
    return {(criterion, case): value for criterion, case, value in run.table.rows()}


def test_a_crashed_case_is_missing_under_every_criterion():
    run = read(Attempt("a"), Attempt("crash"), Score("a", "m", True), Score("a", "n", False))

    assert values(run) == {("m", "a"): 1, ("n", "a"): 0, ("m", "crash"): None, ("n", "crash"): None}


def test_repeats_are_one_case_each_and_their_verdicts_a_score():
    scores = [Score(case, "m", repeat < case % 4) for case in range(10) for repeat in range(3)]
    run = read(*scores, Repeats(3))

    assert values(run) == {("m", str(case)): pytest.approx(case % 4 / 3) for case in range(10)}
    assert run.instruments["m"].kind == "score"
    assert "averaged" in run.notes[0]


@pytest.mark.parametrize(
    "lapse",
    [[Score("a", "m", None), Repeats()], [Repeats(2)], [Attempt("a"), Attempt("a"), Repeats()]],
)
def test_a_repeat_with_no_score_leaves_the_case_missing(lapse):
    assert values(read(Score("a", "m", True), *lapse)) == {("m", "a"): None}


@pytest.mark.parametrize(
    "extra",
    [
        [Score("a", "m", False)],
        [Attempt("a"), Attempt("a")],
        [Score("a", "m", True), Repeats(2, "b")],
        [Score("a", "m", True), Score("a", "m", True), Repeats(2)],
    ],
)
def test_a_repeat_that_nobody_recorded_is_refused_unless_the_user_says_so(extra):
    with pytest.raises(InputError, match="--repeats mean"):
        read(Score("a", "m", True), *extra)

    assert len(read(Score("a", "m", True), *extra, repeats="mean").cases) == 1


@pytest.mark.parametrize(
    ("event", "flag", "option"),
    [
        (Score("a", "n", 0.5), "--scale", {"scale": (0, 1)}),
        (Score("a", "n", 0.5), "--scale", {"criteria": {"n": {"scale": (0, 1)}}}),
        (Score("a", "n", 1), "--pass-fail", {"pass_fail": ["n"]}),
        (PositionalIds("Name them."), "--fixed-order", {"fixed_order": True}),
    ],
)
def test_an_error_names_the_option_that_cures_it(event, flag, option):
    with pytest.raises(InputError, match=flag):
        read(Score("a", "m", True), event)

    assert values(read(Score("a", "m", True), event, **option))["m", "a"] == 1


def test_what_the_tool_records_stands_over_the_options():
    events = Criterion("m", (1, 5), judge="j"), Score("a", "m", 2), Score("a", "n", 2)
    m, n = read(*events, scale=(0, 9), judge="k").instruments.values()

    assert (m.scale, m.judge, n.scale, n.judge) == ((1, 5), "j", (0, 9), "k")


def test_a_scale_for_one_criterion_does_not_stretch_the_others():
    usual = [Criterion(name, usual_scale=(0, 1)) for name in "mn"]
    m, n = read(
        *usual, Score("a", "m", 0.5), Score("a", "n", 7), scale=(0, 10)
    ).instruments.values()

    assert (m.scale, n.scale) == ((0, 1), (0, 10))


def test_keeping_one_criterion_drops_no_case():
    run = read(Score("a", "m", True), Score("b", "n", 7.0), criterion=["m"])

    assert values(run) == {("m", "a"): 1, ("m", "b"): None}


def test_only_0_and_1_can_be_verdicts():
    with pytest.raises(InputError, match="not 0 or 1"):
        read(Score("a", "m", 0.5), pass_fail=["m"])


def test_a_flip_of_direction_is_a_new_evaluator():
    up, down = (
        read(Criterion("m", (0, 1), lower_is_better=flipped), Score("a", "m", 0.5))
        for flipped in (False, True)
    )

    assert up.instruments["m"].id != down.instruments["m"].id
    assert "Lower is better" in down.notes[0]


def test_a_source_that_crashes_quotes_nothing():
    def crash(options):
        yield Score("a", "m", True)
        raise KeyError("SECRET")

    with pytest.raises(PluginError, match="KeyError") as caught:
        read_source(ScoreSource("acme", Model, crash))

    assert "SECRET" not in str(caught.value)
