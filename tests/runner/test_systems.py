"""What each kind of system is given, and what is made of its answer."""

import asyncio
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import oloproof
from oloproof import InputError
from tests.runner.projects import VALUE, values_of

FORMS = {
    "async": "async def answer(n, config): return n + config['add']",
    "config by name": "def answer(n, other=0, *, config): return n + config['add']",
    "decorated async": (
        "async def inner(n, c): return n + c['add']\nanswer = lambda *args: inner(*args)"
    ),
    "noisy": "import sys\ndef answer(n, c): print('noise', sys.stdin.read()); return n + c['add']",
}


@pytest.mark.parametrize("source", FORMS.values(), ids=FORMS)
def test_a_callable_gets_the_input_and_the_config(folder, capfd, source):
    folder.code(source)
    folder.project(config={"add": 10}, concurrency=2)
    assert folder.values() == [10, 11, 12]
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("kind", ["sync", "async"])
def test_as_many_cases_run_at_once_as_were_asked_for(folder, kind):
    sync = kind == "sync"
    folder.cases(16)
    folder.project(concurrency=8, timeout_s=20)
    folder.code(f"""
        import asyncio, threading
        barrier, inside = {"threading" if sync else "asyncio"}.Barrier(8), set()

        {"" if sync else "async "}def answer(n):
            inside.add(n)
            {"" if sync else "await "}barrier.wait()
            most = len(inside)
            inside.remove(n)
            return most
    """)
    assert max(folder.values()) == 8


def test_outputs_are_made_plain_or_the_case_is_missing(folder):
    folder.cases(4)
    folder.project([VALUE | {"output": "n"}])
    folder.code("""
        import dataclasses, numpy, pydantic
        Data, Checked = dataclasses.make_dataclass("Data", ["n"]), pydantic.create_model("C", n=int)

        def answer(n):
            return [Data(0), Checked(n=1), {"n": numpy.int64(2)}, {"n": object()}][n]
    """)
    assert folder.values() == [0, 1, 2, None]


def test_it_runs_as_a_source_and_inside_an_event_loop(folder, monkeypatch):
    async def notebook():
        return oloproof.read_source("project", project=folder.path / "oloproof.yaml")

    monkeypatch.chdir(folder.path)
    folder.code("def answer(n): return n")
    run = asyncio.run(notebook())
    assert (values_of(run), run.name, run.execution.measured) == ([0, 1, 2], "oloproof", ("value",))


def test_a_command_reads_the_case_and_its_failures_are_missing(folder):
    folder.cases(4)
    folder.write(
        "agent.py",
        """
        import json, sys, time
        request = json.load(sys.stdin)
        assert request.keys() == {"input", "config"}
        print(request["input"] + request["config"]["add"])
        time.sleep(600 * (request["input"] == 1))
        sys.exit(request["input"] == 2)
        """,
    )
    command = [sys.executable, "-S", "agent.py"]
    folder.project(command=command, config={"add": 10}, timeout_s=1.5, concurrency=2)
    assert folder.values() == [10, None, None, 13]


def test_a_command_that_never_stops_writing_is_cut_off(folder):
    folder.cases(1)
    folder.project(command=["yes"])
    assert "returned over 16 MiB" in folder.run().notes[1]


def test_a_command_that_is_not_there_is_bad_input(folder):
    folder.project(command=["python agent.py"])
    with pytest.raises(InputError, match=r'"python agent\.py" could not be started'):
        folder.run()


@pytest.fixture
def service():
    requests = []
    released = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            requests.append((self.path, self.headers["authorization"], body))
            if body["input"] == 3:
                released.wait()
                return
            self.send_response({1: 500, 2: 307}.get(body["input"], 200))
            self.send_header("location", "/elsewhere")
            self.end_headers()
            self.wfile.write(b"7")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}/answer", requests
        released.set()
        server.shutdown()


def test_a_service_is_posted_each_case_and_never_followed_elsewhere(folder, service, monkeypatch):
    url, requests = service
    folder.cases(5)
    http = {"url": url, "headers": {"Authorization": "Bearer ${AGENT_TOKEN}"}}
    folder.project(http=http, config={"model": "small"}, timeout_s=1, version="1")
    with pytest.raises(InputError, match='a header needs "AGENT_TOKEN"'):
        folder.run()

    monkeypatch.setenv("AGENT_TOKEN", "t0ken")
    assert folder.values() == folder.values() == [7, None, None, None, 7]
    assert requests == [
        ("/answer", "Bearer t0ken", {"input": n, "config": {"model": "small"}}) for n in range(5)
    ]
    assert not any(b"t0ken" in file.read_bytes() for file in folder.store.glob("*.*"))
