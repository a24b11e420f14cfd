import json
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest
from playwright.sync_api import expect

from tests.builders import policy_of, rows_of, write

SECTIONS = ("Runs", "Comparisons", "Judges", "Candidates")
MARKUP = """"'></title></svg><script>throw 1</script><i id=injected>{{7*7}}"""
PHONE_IN_THE_DARK = {"viewport": {"width": 320, "height": 640}, "color_scheme": "dark"}


def decide_everything(cli, name):
    """Compare and select, with `name` in every place where a user can put one."""
    ids = [f"{name}{n}" for n in range(50)]
    for file, passes in (("a.csv", 45), ("b.csv", 50), ("c.csv", 10)):
        verdicts = [1] * passes + [0] * (50 - passes)
        write(file, rows_of(verdicts, name, ids=ids, judge=name, judge_version=name))
    for file, minimums in (("release.yaml", [0.7]), ("strict.yaml", [0.7, 0.95])):
        rules = ({"id": f"{name}{bar}", "metric": name, "min": bar} for bar in minimums)
        write(file, json.dumps(policy_of(*rules)))
    candidates = {f"{name}{side}": f"{side}.csv" for side in "abc"}
    objective = {"metric": name, "direction": "maximize"}
    write("select.yaml", json.dumps({"select": {"candidates": candidates, "objective": objective}}))
    named = ("--name", f"{name}a", "--name", f"{name}b", "--tool", name, "--html", "report.html")
    assert (
        cli("scores", "import", "a.csv", "b.csv", "--policy", "strict.yaml", *named).exit_code == 3
    )
    assert cli("select", "--save", "--html", "selection.html").exit_code == 0


def every_page(workbench, store):
    run = store.entry("latest")
    judge = run.instruments[0]
    paths = [
        *(section.lower() for section in SECTIONS),
        f"runs/{store.runs()[1].id}",
        "comparisons/latest",
        "candidates/latest",
        f"judges/{judge.id}",
        f"label?{urlencode({'run': run.id, 'criterion': judge.criterion, 'by': judge.judge})}",
        f"runs/{quote(judge.criterion.replace('/', ''))}-absent",
    ]
    files = [Path(name).resolve().as_uri() for name in ("report.html", "selection.html")]
    return [*(f"{workbench}/{path}" for path in paths), *files]


def test_a_saved_selection_appears_under_candidates(cli, workbench, page):
    cli("init", "--example", "select")
    result = cli("select", "--save", "--json", "--html", "selection.html")
    assert result.exit_code == 3

    page.goto(workbench)
    page.get_by_role("link", name="Candidates").click()
    page.get_by_role("link", name="No candidate qualifies").click()

    shown = page.locator("article.selection")
    expect(shown).to_contain_text(result.json["id"])
    expect(shown).to_contain_text("91.0% [88.6%, 93.1%] at 98.33% confidence")
    for candidate in result.json["candidates"]:
        expect(shown).to_contain_text(candidate["run"])
    served = shown.inner_html()
    page.goto(Path("selection.html").resolve().as_uri())
    assert shown.inner_html() == served


def test_two_runs_are_compared_from_the_form(cli, workbench, page):
    cli("scores", "import", write("before.csv", rows_of([0] * 21 + [1] * 129)))
    cli("scores", "import", write("after.csv", rows_of([1] * 21 + [0] * 13 + [1] * 116)))

    page.goto(f"{workbench}/comparisons")
    page.get_by_role("button", name="Compare").click()

    expect(page.locator("main")).to_contain_text("+5.3 points [-3.0, +13.7]")
    page.get_by_role("link", name="run_").first.click()
    expect(page.get_by_role("heading", level=1)).to_have_text("before")
    expect(page.locator("main")).to_contain_text("before → after")


def test_each_empty_page_gives_a_command_and_no_store_is_made(workbench, store, page):
    page.goto(workbench)
    for section in SECTIONS:
        page.get_by_role("link", name=section).click()
        expect(page.locator("[aria-current]")).to_have_text(section)
        expect(page.locator(".empty .command")).to_contain_text("oloproof s")

    assert not store.folder.exists()


@pytest.mark.parametrize("screen", [{}, PHONE_IN_THE_DARK], ids=["desk", "phone in the dark"])
def test_every_page_is_accessible_and_shows_markup_as_text(
    cli, workbench, store, new_page, accessibility_faults, screen
):
    decide_everything(cli, MARKUP)
    page = new_page(**screen)
    fetched = set()
    page.on("request", lambda request: fetched.add(request.url))
    addresses = every_page(workbench, store)

    for address in addresses:
        page.goto(address)
        assert "<i id=injected>{{7*7}}" in page.inner_text("main"), address
        assert page.locator("#injected, script:not([src])").count() == 0, address
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), address
        assert accessibility_faults(page) == [], address

    assert fetched == {*addresses, f"{workbench}/keys.js"}


def test_axe_finds_a_fault_that_is_there(page, accessibility_faults):
    page.set_content("<input>")

    assert "critical label: <input>" in accessibility_faults(page)


def test_print_is_dark_on_light_even_in_dark_mode(cli, new_page):
    cli("scores", "import", write("a.csv", rows_of([1, 0])), "--html", "report.html")
    page = new_page(color_scheme="dark")
    page.goto(Path("report.html").resolve().as_uri())
    expect(page.locator("body")).to_have_css("background-color", "rgb(17, 19, 24)")

    page.emulate_media(media="print")

    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator("h1")).to_have_css("color", "rgb(26, 29, 36)")
