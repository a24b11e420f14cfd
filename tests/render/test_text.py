import re
from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from oloproof import check, compare, select
from oloproof.render import Terminal, estimate_text, interval_text, level_text, markdown_of
from tests.builders import paired, policy_of, run_of

SCORE = compare(*[run_of([0.5], scale=(0, 1))] * 2).metrics[0]
NAMES = [
    "<script>alert(1)</script>",
    "[click](https://a.example) www.a.example",
    "a | b",
    "`code` *bold* _it_ ~~gone~~ &amp;",
    "x\n# Allowed",
    "\x1b[2Jclear\u202e",
]


def test_figures_take_the_documented_shape():
    assert estimate_text(compare(*paired(21, 13, 116)).metrics[0]) == "+5.3 points [-3.0, +13.7]"
    assert estimate_text(check(run_of([1] * 45 + [0] * 5)).metrics[0]) == "90.0% [78.1%, 96.7%]"
    assert [level_text(1 - 0.05 / k) for k in (1, 3, 10, 1000)] == [
        "95%",
        "98.33%",
        "99.5%",
        "99.995%",
    ]


@given(st.lists(st.floats(-1, 1), min_size=2, max_size=2).map(sorted))
def test_bounds_round_outward_and_never_to_zero(ends):
    text = interval_text(SCORE.model_copy(update={"lower": ends[0], "upper": ends[1]}))
    lower, upper = map(float, text.strip("[]").split(", "))

    assert ends[0] - 0.0011 <= lower <= ends[0]
    assert ends[1] <= upper <= ends[1] + 0.0011
    assert (lower == 0, upper == 0) == (ends[0] == 0, ends[1] == 0)


def test_a_bound_never_prints_as_the_threshold_that_it_misses():
    # The upper bound for 45 of 50 is 0.966725.
    (decision,) = check(run_of([1] * 45 + [0] * 5), policy_of({"min": 0.967})).decisions

    assert interval_text(decision.model_copy(update={"upper": 0.96699})) == "[78.1%, 96.699%]"


def test_the_bootstrap_is_called_approximate_wherever_it_shows():
    policy = policy_of({"min": 0.1}, metrics={"m": {"method": "bootstrap"}})
    report = check(run_of([1, 0] * 30), policy)
    for text in (Terminal(pictures=True).report(report), markdown_of(report)):
        assert text.count("approximate") == len(re.findall(r"\[\d", text)) > 1


def test_only_a_terminal_gets_colour_and_pictures():
    report = compare(*paired(21, 13, 116), policy_of({"kind": "superiority"}))
    watched = Terminal(pictures=True, colour=True).report(report)

    assert re.search(r"\[━+┃━+●━+\]", watched)
    assert "\x1b[" in watched
    assert not set("\x1b━") & set(str(report))


@pytest.mark.parametrize("name", NAMES)
def test_users_text_stays_text(name):
    def results(word):
        runs = [
            run_of([v] * 9, criterion=word, ids=[f"{word}{i}" for i in range(9)]) for v in (1, 0)
        ]
        policy = policy_of({"id": word, "metric": word, "min": 0.1})
        objective = {"metric": word, "direction": "maximize"}
        return compare(*runs, policy), select({word: runs[0]}, objective, policy)

    render = MarkdownIt("gfm-like", {"linkify": False}).render
    for plain, odd in zip(results("plain"), results(name), strict=True):
        pages = [render(markdown_of(record)) for record in (plain, odd)]
        assert re.findall("<[^>]+>", pages[0]) == re.findall("<[^>]+>", pages[1])
        assert not name.isprintable() or name in unescape(pages[1])
        assert str(odd).replace("\n", "").isprintable()
        assert str(odd).count("\n") == str(plain).count("\n")
