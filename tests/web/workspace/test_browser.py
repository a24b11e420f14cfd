"""The workspace as people meet it: in a real browser, with axe on every page."""

import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import polars as pl
import pytest

from tests.builders import write
from tests.web.workspace import pushes
from tests.web.workspace.hosts import OLOPROOF, PASSWORD, Server

SCRIPT = "<script>document.title='run'</script>"


@contextmanager
def workbench():
    command = [OLOPROOF, "workbench", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://[\d.]+:\d+", process.stdout.readline())[0]
        finally:
            process.kill()


def fill_in(page, button, **fields):
    for name, text in fields.items():
        page.fill(f"input[name={name}]", text)
    with page.expect_navigation():
        page.get_by_role("button", name=button).click()


def follow(page, link):
    with page.expect_navigation():
        page.get_by_role("link", name=link).click()


def secret_on(page):
    return page.inner_text("#secret").strip()


@pytest.fixture
def owners_page(page, owner):
    cookie = {"name": "oloproof", "value": owner.cookies["oloproof"], "url": owner.server.url}
    page.context.add_cookies([cookie])
    return page


def test_from_an_empty_server_to_a_revoked_evidence_page(
    new_database, new_page, cli, monkeypatch, accessibility_faults
):
    pushes.write_project(Path())
    assert cli("select", "--save").exit_code == 0
    page, outsider = new_page(), new_page()
    with workbench() as local:
        page.goto(f"{local}/candidates")
        follow(page, "medium is selected")
        at_home = page.inner_html("article.selection")

    with Server(new_database()) as server:
        page.goto(server.url + server.setup_path)
        assert accessibility_faults(page) == []
        fill_in(page, "Create account", name="owner", password=PASSWORD, project="Support bot")
        monkeypatch.setenv("OLOPROOF_WORKSPACE", f"{server.url}/projects/support-bot")
        follow(page, "Get a token")
        fill_in(page, "Create token", label="CI")
        monkeypatch.setenv("OLOPROOF_TOKEN", secret_on(page))
        assert cli("push", "--selection", "latest").exit_code == 0

        follow(page, "Candidates")
        follow(page, "medium is selected")
        assert page.inner_html("article.selection") == at_home
        assert accessibility_faults(page) == []
        follow(page, "Share as evidence")
        fill_in(page, "Create link", label="a customer")
        assert accessibility_faults(page) == []

        outsider.goto(secret_on(page))
        assert outsider.inner_html("article.selection") == at_home
        assert "Reported by the developer" in outsider.inner_text("main")
        assert not re.search("ticket-|support-bot|owner", outsider.content())
        assert outsider.context.cookies() == []
        assert accessibility_faults(outsider) == []

        fill_in(page, "Revoke")
        assert outsider.reload().status == 404
        assert "medium" not in outsider.content()
        assert "Ask whoever sent it" in outsider.inner_text("main")
        assert outsider.locator("main a").count() == 0
        assert accessibility_faults(outsider) == []

        fill_in(page, "Sign out")
        page.goto(f"{server.url}/projects/support-bot/runs")
        fill_in(page, "Sign in", name="owner", password=PASSWORD)
        assert page.inner_text("h1") == "Runs"


def test_uploading_the_swe_bench_pair_gives_the_figures_of_the_command_line(
    owners_page, project, cli, shared
):
    page = owners_page
    sides = [shared / "data/swe-bench" / name for name in ("gpt-5.csv", "claude-opus-4.5.csv")]
    policy = "metrics: {resolved: {measured: true}}\n"
    write("release.yaml", policy + "rules: [{id: better, kind: superiority, metric: resolved}]")
    printed = cli("scores", "import", *sides, "--policy", "release.yaml").stdout
    page.goto(f"{project.url}/comparisons")
    follow(page, "Upload scores")
    for field, file in zip(
        ("baseline", "candidate", "policy"), (*sides, "release.yaml"), strict=True
    ):
        page.set_input_files(f"#{field}", file)
    fill_in(page, "Compare")

    shown = " ".join(page.inner_text("main").split())
    figures = re.findall(r"^(?:resolved|cost_usd): (.*?\]) · (.*)", printed, re.M)
    assert figures[1][0].startswith("+9.4 points")  # The leaderboard has 65.0% and 74.4%.
    for expected in (*figures[0], *figures[1], re.search("Gate: .*", printed)[0]):
        assert expected in shown


def test_every_page_shows_names_as_text_and_fits_a_phone(
    owners_page, project, connected, accessibility_faults
):
    page, metric = owners_page, f"m{SCRIPT}"
    frames = {
        f"{SCRIPT}{name}": frame.with_columns(
            pl.col("criterion").replace("solved", metric),
            case_id=SCRIPT + pl.col("case_id"),
            judge=pl.when(pl.col("criterion") == "solved").then(pl.lit(SCRIPT)),
        )
        for name, frame in pushes.candidates().items()
    }
    rules = [{"id": SCRIPT, "metric": metric, "min": 0.7}]
    pushes.write_project(Path(), frames, {"require_validated_evaluators": False, "rules": rules})
    run = connected("select", "--save", "--json").json["candidates"][0]["run"]
    selection = connected("push", "--selection", "latest", "--json").json["url"]
    owner, at = project.owner, project.url
    files = {
        side: (f"{side}<img src=x>.csv", Path(f"candidate-{index}.csv").read_bytes())
        for index, side in enumerate(("baseline", "candidate"))
    }
    comparison = project.server.url + owner.submit(f"{at}/upload", files).headers["location"]
    owner.submit(f"{at}/tokens", label=SCRIPT)
    invitation = owner.secret_from(f"{at}/members", label=SCRIPT, role="viewer")
    public = owner.secret_from(f"{selection}/evidence", label=SCRIPT)
    named = [selection, f"{selection}/evidence", public, comparison, f"{at}/runs/{run}"]
    named += [f"{at}/{section}" for section in ("candidates", "runs", "members", "tokens")]
    others = [f"{at}/comparisons", f"{at}/upload", f"{at}/nowhere", invitation]
    others += [project.server.url + path for path in ("/", "/account", "/sign-in")]
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 360, "height": 740})

    for url in named + others:
        page.goto(url)
        assert (SCRIPT in page.inner_text("main")) == (url in named), url
        assert page.locator("script, img").count() == 0, url
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, url
        # axe is slow, and the markup is the same on either database.
        if project.server.database.endswith(".sqlite"):
            assert accessibility_faults(page) == [], url
