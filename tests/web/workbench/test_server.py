import re
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from fastapi.testclient import TestClient

from oloproof import Execution, Look, read_policy
from oloproof_web.serving import listen
from oloproof_web.workbench.app import create_app
from tests.builders import paired, policy_of, rows_of, run_of, write


@pytest.fixture
def client(workbench):
    with httpx.Client(base_url=workbench, trust_env=False, verify=False) as opened:
        yield opened


def form_token(page):
    return re.search(r'name="form_token" value="(.+?)"', page.text)[1]


def test_the_command_serves_on_loopback_and_decides_under_its_policy(store):
    before, after = paired(21, 13, 116)
    store.add([before, after])
    write("p.yaml", str(policy_of({"kind": "superiority", "id": "better"})))
    command = [Path(sys.executable).with_name("oloproof"), "workbench", "--port", "0"]

    with subprocess.Popen(
        [*command, "--policy", "p.yaml"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+", server.stdout.readline())[0]
            with httpx.Client(base_url=url, trust_env=False, follow_redirects=True) as client:
                form = {"baseline": before.id, "candidate": after.id}
                form["form_token"] = form_token(client.get("/comparisons"))
                answer = client.post("/comparisons", data=form)
        finally:
            server.send_signal(signal.SIGINT)
        assert server.stderr.read().strip() == ""

    assert "Blocked: better is not established." in answer.text
    assert "+5.3 points [-3.0, +13.7]" in answer.text


def test_a_port_in_use_is_named(cli):
    with listen("127.0.0.1", 0) as taken:
        result = cli("workbench", "--port", taken.getsockname()[1])

    assert result.exit_code == 5
    assert "already in use. Name another with --port." in result.stderr


def test_a_newer_store_is_refused_at_the_start(cli, store):
    store.create()
    with closing(sqlite3.connect(store.folder / "index.sqlite")) as index:
        index.execute("PRAGMA user_version = 99")

    assert cli("workbench", "--port", 0).exit_code == 2


def test_only_its_own_host_and_origin_are_answered(client, workbench):
    hosts = ["example.test", "localhost.example.test", "127.0.0.1@example.test", "127a0b0c1", ""]
    origins = ["http://example.test", "null", "http://127.0.0.1:1", f"{workbench}.example.test"]
    foreign = [{"Host": host} for host in hosts] + [{"Origin": origin} for origin in origins]
    foreign.append({"Host": "example.test", "Origin": "http://example.test"})
    own = [{}, {"Origin": workbench}, {"Host": "localhost:9000"}, {"Host": "[::1]:9000"}]

    for path in ("/runs", "/health", "/keys.js", "/absent"):
        assert {client.get(path, headers=headers).status_code for headers in foreign} == {403}
    assert {client.get("/runs", headers=headers).status_code for headers in own} == {200}


@pytest.mark.parametrize("path", ["/comparisons", "/judges/m", "/label?run=latest&criterion=m"])
def test_a_form_needs_the_token_and_its_own_origin(client, store, path):
    store.add(paired(5, 1, 4))
    form = {"baseline": "latest", "candidate": "latest", "by": "release-team"}
    token = form_token(client.get("/comparisons"))

    refused = [
        client.post(path, data=form),
        client.post(path, data=form | {"form_token": "é"}),
        client.post(path, data=form | {"form_token": token}, headers={"Origin": "null"}),
    ]

    assert [response.status_code for response in refused] == [403] * 3
    assert not store.results("report")
    assert not store.labels_file.exists()


def test_bad_addresses_get_a_page_and_every_answer_is_locked_down(client, store):
    store.add([run_of([1, 0])])
    statuses = {
        "/runs": 200,
        "/runs?page=9": 200,
        "/runs?page=0": 400,
        f"/runs?page={10**30}": 400,
        "/runs/absent": 404,
        "/runs/%00": 404,
        "/comparisons/absent": 404,
        "/candidates/%2E%2E": 404,
        "/judges/absent": 404,
        "/label": 400,
        "/label?run=latest&criterion=absent": 404,
        "/label?run=latest&criterion=m&at=99": 200,
        "/docs": 404,
    }

    responses = {path: client.get(path) for path in statuses}

    assert {path: response.status_code for path, response in responses.items()} == statuses
    for response in responses.values():
        assert "<h1>" in response.text
        policy = response.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none'")
        assert "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_paging_lists_every_run_once(client, store):
    runs = [run_of([n], scale=(0, 51)) for n in range(51)]
    store.add(runs)

    first, second = client.get("/runs").text, client.get("/runs?page=2").text

    assert re.findall(r'href="/runs/(\w+)"', first + second) == [run.id for run in runs[::-1]]
    assert re.findall(r'rel="(prev|next)" href="(.*?)"', first + second) == [
        ("next", "?page=2"),
        ("prev", "?page=1"),
    ]


def test_a_large_run_gives_its_intervals_on_request(client, store, cli):
    write("wide.csv", [row for n in range(11) for row in rows_of([1] * 5, f"m{n}")])
    cli("scores", "import", "wide.csv")

    assert "47.8%" not in client.get("/runs/wide").text
    assert client.get("/runs/wide?intervals=true").text.count("[47.8%, 100.0%]") == 11


def test_a_run_that_stopped_early_is_given_no_interval(client, store):
    look = Look(policy="another", share=0.1, cases_left=75)
    store.add([replace(run_of([1] * 5), execution=Execution(look=look))])

    page = client.get("/runs/latest?intervals=true").text

    assert "stopped early" in page
    assert "47.8%" not in page


def test_runs_that_the_policy_does_not_fit_can_still_be_compared(store):
    before, after = paired(21, 13, 116)
    store.add([after, before])
    write("p.yaml", "rules: [{id: r, metric: another, min: 0.5}]")
    client = TestClient(create_app(store, read_policy("p.yaml")), "http://127.0.0.1")
    form = {"baseline": before.id, "candidate": after.id}
    form["form_token"] = form_token(client.get("/comparisons"))

    refused = client.post("/comparisons", data=form)

    assert (refused.status_code, "no run has the metric" in refused.text) == (400, True)
    assert re.findall(r'value="(\w+)" selected', refused.text) == [before.id, after.id]
    assert 'name="intervals_only"' in refused.text
    answer = client.post("/comparisons", data=form | {"intervals_only": "true"})
    assert "[-3.0, +13.7]" in answer.text
    assert "nothing is decided" in answer.text


@pytest.mark.parametrize(("minimum", "tone"), [(0.1, "pass"), (0.5, "open"), (0.9, "fail")])
def test_a_list_gives_a_result_the_sign_that_its_page_does(cli, client, minimum, tone):
    write("a.csv", rows_of([1, 0] * 50))
    write("p.yaml", str(policy_of({"min": minimum})))
    cli("scores", "import", "a.csv", "--policy", "p.yaml")

    assert f'class="answer {tone}"' in client.get("/comparisons/latest").text
    assert re.findall(r'class="badge (\w+)"', client.get("/comparisons").text) == [tone]


@pytest.mark.parametrize("judge", [None, "a-judge"])
def test_an_evaluator_with_no_judge_is_offered_as_measured(store, client, judge):
    store.add([run_of([1, 0, 1], judge=judge)])

    page = client.get("/judges/m").text

    assert ("metrics: {m: {measured: true}}" in page) == (judge is None)
