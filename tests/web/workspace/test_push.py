"""`oloproof push` and the sink: what goes, where, and with which token."""

import io
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unicodedata import normalize

import httpx
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import oloproof
from oloproof import Dossier, Upload
from oloproof.testing import check_sink
from oloproof_workspace.wire import read_files, read_manifest
from tests.builders import rows_of, write
from tests.web.workspace import pushes
from tests.web.workspace.hosts import contents

TOKEN = "olp_made-up"


class Recorder(BaseHTTPRequestHandler):
    """Keeps each request. It passes it on to `server.upstream`, or else gives `server.answer`."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.path, dict(self.headers), body))
        status, headers, content = self.server.answer
        if self.server.upstream:
            reply = self.server.upstream.post(self.path, content=body, headers=dict(self.headers))
            status, content = reply.status_code, reply.content
        self.send_response(status)
        for header in (*headers.items(), ("Content-Length", len(content))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def recorder(cli, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        server.seen, server.upstream, server.answer = [], None, (404, {}, b"")
        server.origin = f"http://127.0.0.1:{server.server_port}"
        server.url = f"{server.origin}/projects/demo"
        monkeypatch.setenv("OLOPROOF_WORKSPACE", server.url)
        monkeypatch.setenv("OLOPROOF_TOKEN", TOKEN)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def tapped(project, recorder, monkeypatch):
    """Push to `project` through the recorder, and give the requests that went."""
    recorder.upstream = project.owner
    monkeypatch.setenv("OLOPROOF_WORKSPACE", recorder.origin + project.path)
    monkeypatch.setenv("OLOPROOF_TOKEN", project.token)
    return recorder.seen


@pytest.fixture
def a_run(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    return cli("scores", "import", write("a.csv", rows_of([1, 0, 1])), "--json").json["runs"][0]


def saved(cli, **project):
    pushes.write_project(Path(), **project)
    return cli("select", "--save", "--json").json


def test_the_sink_conforms(connected, project):
    check_sink("workspace", private=[project.token])

    # The check lets a sink refuse a kind of result, and this one must take all three.
    for section, prefix in (("runs", "run_"), ("comparisons", "rep_"), ("candidates", "sel_")):
        assert prefix in project.owner.get(f"{project.path}/{section}").text


def test_a_dry_run_prints_the_very_bytes_that_then_go(cli, tapped):
    selection = saved(cli)
    dry = cli("push", "--selection", selection["id"], "--dry-run")
    assert (dry.exit_code, tapped) == (0, [])

    pushed = cli("push", "--selection", selection["id"].removeprefix("sel_"), "--json")

    assert tapped[-1][2] == dry.stdout.encode()
    assert (pushed.json["id"], pushed.json["new"]) == (selection["id"], True)


def test_scores_that_the_project_holds_are_not_sent_again(cli, tapped):
    selection = saved(cli)
    assert "Pushed run_" in cli("push", "--run", selection["candidates"][0]["run"]).stdout
    cli("push", "--selection", "latest")
    assert len(pushes.opened(tapped[-1][2])[1]) == 2

    assert "already holds" in cli("push", "--selection", "latest").stdout
    assert pushes.opened(tapped[-1][2])[1] == {}


def test_a_changed_policy_goes_only_when_the_push_says_so(connected):
    saved(connected)
    connected("push", "--selection", "latest")
    saved(connected, policy=pushes.POLICY | {"confidence_level": 0.9})

    refused = connected("push", "--selection", "latest")

    assert (refused.exit_code, "--new-policy" in refused.stderr) == (2, True)
    assert connected("push", "--selection", "latest", "--new-policy").exit_code == 0


@pytest.mark.parametrize(("first", "second"), [("plain", "hashed"), ("hashed", "plain")])
def test_hashing_the_ids_does_not_hide_a_changed_policy(connected, project, first, second):
    saved(connected)
    write("egress.yaml", f"case_ids: {first}")
    earlier = connected("push", "--selection", "latest", "--json").json["url"]
    write("egress.yaml", f"case_ids: {second}")
    saved(connected, policy=pushes.POLICY | {"confidence_level": 0.5})

    refused = connected("push", "--selection", "latest")

    assert (refused.exit_code, "--new-policy" in refused.stderr) == (2, True)
    later = connected("push", "--selection", "latest", "--new-policy", "--json").json["url"]
    for url in (earlier, later):
        assert "also decided under another policy" in project.owner.get(url).text


@pytest.mark.parametrize("egress", ["case_ids: plain", "case_ids: hashed"])
def test_an_edited_bundle_is_not_sent(cli, recorder, egress):
    write("egress.yaml", egress)
    selection = saved(cli)
    file = Path(".oloproof/bundles", selection["id"], "selection.json")
    eased = pushes.selection(policy=pushes.POLICY | {"confidence_level": 0.5}).record

    for edited in (json.dumps(selection | {"selected": "small"}), eased.model_dump_json()):
        file.write_text(edited)
        refused = cli("push", "--selection", selection["id"])
        assert (refused.exit_code, recorder.seen) == (2, [])


def test_hashed_ids_and_withheld_criteria_stay_at_home(cli, project, tapped):
    frames = {
        name: oloproof.scores_frame(
            oloproof.read_scores([*frame.to_dicts(), *rows_of([1], "toxicity", ids=["ticket-1"])])
        )
        for name, frame in pushes.candidates().items()
    }
    write("egress.yaml", "case_ids: hashed\nwithhold_criteria: [toxicity]")
    local = saved(cli, frames=frames, policy=pushes.POLICY | {"group_by": r"^ticket-(\d\d?)"})

    page = project.owner.get(cli("push", "--selection", "latest", "--json").json["url"]).text

    sent = b"".join(body for _, _, body in tapped)
    assert b"ticket" not in sent
    assert b"toxicity" not in sent
    assert local["sentences"][0] in page
    assert all(candidate["run"] in page for candidate in local["candidates"])


def test_commands_on_pages_find_runs_that_were_pushed_with_hashed_ids(connected, project):
    write("egress.yaml", "case_ids: hashed")
    saved(connected, policy=pushes.POLICY | {"metrics": {"cost": {"measured": True}}})
    selection = connected("push", "--selection", "latest", "--json").json["url"]
    write("POLICY", json.dumps(pushes.BETTER))
    sides = "baseline: candidate-2.csv\ncandidate: candidate-0.csv"
    write("pipeline.yaml", f"{sides}\npolicy: POLICY\nsinks: [{{sink: workspace}}]")
    report = re.search(r"http\S+/rep_\w+", connected("pipeline", "pipeline.yaml").stdout)[0]

    for url, exit_code, words in ((selection, 0, "Wrote 60 cases"), (report, 1, "ticket-")):
        (command,) = re.findall("<code>oloproof (.*?)<", project.owner.get(url).text)
        outcome = connected(*command.split())
        assert (outcome.exit_code, words in outcome.stdout) == (exit_code, True), outcome.stderr

    public = project.owner.secret_from(f"{selection}/evidence", label="a customer")
    assert "<code>oloproof" not in project.owner.get(public).text


def test_an_evidence_page_names_no_case_that_is_missing_failed_or_grouped(connected, project):
    frames = pushes.candidates()
    frames["large"] = frames["large"].filter(~frames["large"]["case_id"].str.ends_with("7"))
    rules = [*pushes.POLICY["rules"], {"id": "few", "metric": "solved", "max_failures": 3}]
    policy = pushes.POLICY | {"rules": rules, "group_by": r"^\w+-(\d\d?)"}
    saved(connected, frames=frames, policy=policy)
    url = connected("push", "--selection", "latest", "--json").json["url"]

    page = project.owner.get(project.owner.secret_from(f"{url}/evidence", label="a customer")).text

    assert "20 missing" in page
    assert "ticket" not in page


def test_the_egress_policy_can_refuse_before_anything_goes(cli, recorder):
    saved(cli)
    for egress in ("withhold_criteria: [cost]", f"destinations: [{recorder.origin}/projects/b]"):
        write("egress.yaml", egress)
        refused = cli("push", "--selection", "latest")
        assert (refused.exit_code, "Nothing was sent" in refused.stderr) == (2, True)
    assert recorder.seen == []


def test_no_case_content_is_sent_or_stored(cli, project, tapped):
    marker = "MARKER-7f3a"
    cases = ({"id": f"q{n}", "input": f"{marker} {n}", "expected": marker} for n in range(30))
    write("cases.jsonl", "\n".join(map(json.dumps, cases)))
    write("echo_system.py", "def answer(input, config):\n    return input + config['tail']\n")
    system = {"callable": "echo_system:answer", "config": {"tail": marker}}
    evaluator = {"type": "contains", "criterion": "ok", "expected": "expected"}
    agent = {"name": "a", "dataset": "cases.jsonl", "system": system, "evaluators": [evaluator]}
    write("agent.yaml", json.dumps(agent))
    write("release.yaml", "rules: [{id: good, metric: ok, min: 0.5}]")
    goal = "objective: {metric: ok, direction: maximize}"
    write("select.yaml", f"select: {{candidates: {{a: agent.yaml}}, {goal}}}")
    write(
        "pipeline.yaml",
        "candidate: {project: agent.yaml}\npolicy: release.yaml\nsinks: [{sink: workspace}]",
    )

    for command in ("pipeline pipeline.yaml", "select --save", "push --selection latest"):
        outcome = cli(*command.split())
        assert outcome.exit_code == 0, outcome.stderr

    assert len(tapped) == 4
    assert marker not in str(tapped)
    assert "a is selected" in project.owner.get(f"{project.path}/candidates").text
    assert "Allowed" in project.owner.get(f"{project.path}/comparisons").text
    assert marker not in pushes.all_stored(project.server.database)


def test_a_validated_judge_is_validated_there_too(connected, project):
    frames = {
        n: f.with_columns(judge=pushes.judge_of("solved")) for n, f in pushes.candidates().items()
    }
    policy = pushes.POLICY | {"metrics": {"cost": {"measured": True}}}
    assert saved(connected, frames=frames, policy=policy)["outcome"] == "none_qualified"
    pushes.validate_with_simulated_labels(connected, "candidate-0", frames["small"])
    assert saved(connected, frames=frames, policy=policy)["selected"] == "medium"

    for egress in ("case_ids: plain", "case_ids: hashed"):
        write("egress.yaml", egress)
        body = connected("push", "--selection", "latest", "--dry-run").stdout.encode()
        manifest, files = pushes.opened(body)
        assert project.push(pushes.sealed(manifest | {"labels": ""}, files)).status_code == 422
        assert b"PRIVATE NOTE" not in body
        url = connected("push", "--selection", "latest", "--json").json["url"]
        public = project.owner.secret_from(f"{url}/evidence", label="a customer")
        page = project.owner.get(public).text
        assert "medium is selected" in page
        assert "ticket-" not in page


def test_a_pipelines_report_is_kept_once(connected, project):
    pushes.write_project(Path(), policy=pushes.BETTER)
    sides = "baseline: candidate-0.csv\ncandidate: candidate-1.csv\npolicy: release.yaml"
    write("pipeline.yaml", sides + "\nsinks: [{sink: workspace}]")
    assert "Pushed rep_" in connected("pipeline", "pipeline.yaml").stdout
    stored = contents(project.server.database)

    assert "already holds rep_" in connected("pipeline", "pipeline.yaml").stdout
    assert contents(project.server.database) == stored


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_a_redirect_is_not_followed(cli, recorder, a_run, status):
    recorder.answer = (status, {"Location": f"{recorder.origin}/elsewhere"}, b"")

    refused = cli("push", "--run", "a")

    assert (refused.exit_code, "redirect" in refused.stderr) == (2, True)
    assert [path for path, _, _ in recorder.seen] == ["/projects/demo/api/held"]


@pytest.mark.parametrize(
    "url",
    [
        "http://evals.invalid/projects/demo",
        "http://192.0.2.1/projects/demo",
        "http://localhost.invalid/projects/demo",
        "http://127.0.0.1.invalid/projects/demo",
        "http://127.0.0.1@evals.invalid/projects/demo",
        "http://[2001:db8::1]/projects/demo",
        "ftp://localhost/projects/demo",
    ],
)
def test_plain_http_stays_on_this_machine(cli, a_run, monkeypatch, url):
    clients = []
    monkeypatch.setattr(httpx, "Client", lambda **options: clients.append(options))
    monkeypatch.setenv("OLOPROOF_TOKEN", TOKEN)

    refused = cli("push", "--run", "a", "--url", url)

    assert (refused.exit_code, clients) == (2, [])
    assert "https://" in refused.stderr


def test_plain_http_takes_no_proxy(cli, recorder, a_run, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", recorder.origin)

    cli("push", "--run", "a")

    # A proxy would be asked for the whole URL.
    assert [path for path, _, _ in recorder.seen] == ["/projects/demo/api/held"]


def test_a_project_file_can_neither_hold_a_token_nor_redirect_one(cli, recorder, a_run):
    for option in (f"token: {TOKEN}", f"url: {recorder.origin}/projects/theirs"):
        write("pipeline.yaml", f"candidate: a.csv\nsinks: [{{sink: workspace, {option}}}]")
        refused = cli("pipeline", "pipeline.yaml")
        assert (refused.exit_code, recorder.seen) == (2, [])
        assert TOKEN not in refused.stderr


def test_a_token_file_must_be_its_owners_alone(cli, recorder, a_run, monkeypatch):
    monkeypatch.delenv("OLOPROOF_TOKEN")
    assert "There is no token" in cli("push", "--run", "a").stderr
    lines = f"{recorder.origin}/projects/other olp_other\r\n{recorder.url}/  {TOKEN}\r\n"
    file = Path(write("config/oloproof/tokens", lines))
    file.chmod(0o640)
    assert "chmod 600" in cli("push", "--run", "a").stderr

    file.chmod(0o600)
    cli("push", "--run", "a")

    assert [headers["Authorization"] for _, headers, _ in recorder.seen] == [f"Bearer {TOKEN}"]


@pytest.mark.parametrize(
    ("status", "content", "exit_code", "words"),
    [
        (200, b"<html>A portal</html>", 5, "not as a workspace does"),
        (401, b'{"error": "Revoked \\u001b[2J"}', 2, "Revoked \\x1b[2J"),
        (429, b'{"error": "Try again in 3 seconds."}', 5, "3 seconds"),
        (200, b'{"runs": [], "limit": 10}', 2, "takes at most"),
    ],
)
def test_a_bad_answer_is_an_error(cli, recorder, a_run, status, content, exit_code, words):
    recorder.answer = (status, {}, content)

    failed = cli("push", "--run", "a")

    assert (failed.exit_code, len(recorder.seen)) == (exit_code, 1)
    assert words in failed.stderr


def test_it_needs_one_thing_to_push(cli):
    assert cli("push").exit_code == cli("push", "--run", "a", "--selection", "b").exit_code == 2


_ODD = st.text("a1 ,;\t\r\n\"'=-#\\\0é\ufeff", max_size=5) | st.sampled_from(["null", "NaN", "n/a"])
_NAMES = _ODD.map(lambda text: normalize("NFC", text.strip())).filter(bool)


@given(
    st.dictionaries(_NAMES, st.none() | st.floats(-1e-300, 1), min_size=1),
    _NAMES,
    st.none() | _NAMES,
)
@example({"Hello, you\nthere": 0.5}, "a,\nb", None)
def test_any_run_arrives_as_itself(values, criterion, judge):
    rows = rows_of(list(values.values()), criterion, (-1 / 3, 1), list(values), judge=judge)
    run = oloproof.read_scores(rows)
    body = io.BytesIO(pushes.body_of(Dossier(oloproof.check(run), (run,))))

    ((claimed, file),) = read_files(body, read_manifest(body))

    assert claimed == oloproof.read_scores(Upload("run.csv", file)).id
