import re

import httpx
import pytest
from playwright.sync_api import expect

from oloproof import Labelling
from tests.builders import rows_of, run_of, write


def start_labelling(page, workbench):
    page.goto(f"{workbench}/judges")
    page.get_by_role("link", name="m", exact=True).click()
    page.get_by_label("Labelled by").fill("support-team")
    with page.expect_navigation():
        page.get_by_role("button", name="Start labelling").click()


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def follow_the_focused_link(page):
    expect(page.locator(".empty a")).to_be_focused()
    press(page, "Enter")


def labels_in(store):
    return [row.label for row in Labelling(store).sample("latest", "m").rows]


def test_a_judge_is_validated_from_the_keyboard(cli, workbench, store, page, accessibility_faults):
    verdicts = {f"c{n}": n % 2 for n in range(200)}
    write("a.csv", rows_of(list(verdicts.values()), judge="a-judge"))
    write("p.yaml", "rules: [{id: r, metric: m, min: 0.3}]")
    assert cli("scores", "import", "a.csv", "--policy", "p.yaml").exit_code == 3
    work = Labelling(store)
    for row in work.sample("latest", "m").rows[:55]:
        work.record(row.row, bool(verdicts[row.case_id]))

    start_labelling(page, workbench)
    expect(page.get_by_text("55 of 60 labelled")).to_be_visible()
    for _ in range(5):
        press(page, "p" if verdicts[page.inner_text(".case")] else "f")
    follow_the_focused_link(page)
    expect(page.get_by_role("table")).to_have_count(0)
    page.get_by_label("Signed by").fill("release-team")
    press(page, "Enter")

    passes = int(sum(labels_in(store)))
    expect(page.get_by_role("row", name=f"judge: pass {passes} 0")).to_be_visible()
    assert accessibility_faults(page) == []
    expect(page.get_by_role("heading", level=1)).to_contain_text("release-team")
    assert "support-team" in store.labels_file.read_text()
    assert cli("gate", "latest", "--policy", "p.yaml").exit_code == 0


def test_a_case_can_be_skipped_and_a_label_corrected(workbench, store, page):
    store.add([run_of([1, 1, 0], judge="a-judge")])

    start_labelling(page, workbench)
    for key in ("p", "ArrowRight", "F", "ArrowLeft"):
        press(page, key)
    expect(page.get_by_role("status")).to_contain_text("Already labelled fail")
    expect(page.get_by_role("status")).to_contain_text("the worse of the two counts")
    press(page, "p")

    expect(page.get_by_role("heading", name="1 case skipped")).to_be_visible()
    assert labels_in(store) == [1, None, 1]
    follow_the_focused_link(page)
    expect(page.get_by_text("Case 2")).to_be_visible()


@pytest.mark.parametrize(("labelled", "agreed"), [(53, "100.0%"), (54, "98.3%")])
def test_a_label_changed_once_a_result_could_show_counts_at_its_worse_value(
    cli, workbench, store, page, labelled, agreed
):
    store.add([run_of([n % 2 for n in range(200)], judge="a-judge")])
    work = Labelling(store)
    rows = work.sample("latest", "m").rows
    verdicts = [int(row.case_id.removeprefix("c")) % 2 == 1 for row in rows]
    for at in range(labelled):
        work.record(rows[at].row, verdicts[at] != (at == 0))

    page.goto(f"{workbench}/label?run=latest&criterion=m&at=1")
    press(page, "p" if verdicts[0] else "f")

    for at in range(labelled, 60):
        work.record(rows[at].row, verdicts[at])
    assert f"Agreement is {agreed}" in cli("evaluators", "validate", "m", "--by", "a-team").stdout


def test_a_held_key_labels_one_case(workbench, store, page):
    store.add([run_of([1, 1, 0], judge="a-judge")])
    start_labelling(page, workbench)

    with page.expect_navigation():
        page.keyboard.down("p")
    page.keyboard.down("p")
    page.keyboard.up("p")
    press(page, "f")

    assert labels_in(store) == [1, 0, None]


def test_scores_are_typed_and_one_off_the_scale_is_not_taken(workbench, store, page):
    store.add([run_of([1, 3, 5], scale=(1, 5), judge="a-judge")])
    start_labelling(page, workbench)

    expect(page.get_by_label("Your score")).to_be_focused()
    page.keyboard.type("0\n")
    page.keyboard.press("Backspace")
    for score in ("4.5", "1"):
        expect(page.get_by_label("Your score")).to_be_focused()
        page.keyboard.type(score)
        press(page, "Enter")

    assert labels_in(store) == [4.5, 1, None]


def test_the_page_is_the_same_whatever_the_judge_said(workbench, store):
    run = run_of([1, 0, None, 1, 0], judge="a-judge")
    store.add([run])
    pages = set()

    for at, row in enumerate(Labelling(store).sample(run, "m").rows, 1):
        address = f"{workbench}/label?run=latest&criterion=m&at={at}"
        shown = httpx.get(address, trust_env=False).text.replace(row.row, "")
        # Only the case's ID and place may differ, and the links to its neighbours.
        pages.add(re.sub(r"\d+", "", shown.partition('<nav class="pager"')[0]))

    assert len(pages) == 1
    assert "Case <" in pages.pop()
