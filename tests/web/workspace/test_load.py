"""Too much, too often, all at once, and a server that is killed."""

import gzip
import http.client
import itertools
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import httpx
import psutil
import pytest

from oloproof_web.workspace.storage.database import Database
from tests.web.workspace import pushes
from tests.web.workspace.hosts import Server, contents, wait_until
from tests.web.workspace.pushes import body_of

MIB = 2**20


def answer_to_headers(project, path, **headers):
    """Send no body at all: an answer then shows that none was waited for."""
    credentials = {"Authorization": f"Bearer {project.token}"}
    credentials["Cookie"] = f"oloproof={project.owner.cookies['oloproof']}"
    with closing(http.client.HTTPConnection(project.server.url[7:], timeout=30)) as connection:
        connection.request("POST", path, headers=credentials | headers)
        return connection.getresponse().status


@pytest.mark.parametrize("route", ["{}/api/push", "{}/api/held", "{}/upload", "/sign-in"])
def test_a_body_is_refused_by_its_headers_alone(project, route):
    path = route.format(project.path)
    refusals = {
        413: {"Content-Length": str(128 * MIB + 1)},
        411: {"Transfer-Encoding": "chunked"},
        415: {"Content-Length": "100", "Content-Encoding": "gzip"},
    }
    for status, headers in refusals.items():
        assert answer_to_headers(project, path, **headers) == status


def test_a_strangers_body_is_not_read(project):
    nobody = {"Content-Length": str(100 * MIB), "Authorization": "", "Cookie": ""}

    assert answer_to_headers(project, f"{project.path}/api/push", **nobody) == 401
    assert answer_to_headers(project, f"{project.path}/upload", **nobody) == 303


def test_limits_on_size_and_rate_hold_under_a_memory_cap(new_database):
    with Server(new_database(), "--max-upload-mib", "1", "--uploads-per-minute", "3") as server:
        project = server.first_owner().new_project()
        colleague = project.invite("member")
        process = psutil.Process(server.process.pid)
        cap = process.memory_info().data + 128 * MIB
        process.rlimit(psutil.RLIMIT_DATA, (cap, cap))

        flood = itertools.repeat(b"\0" * MIB, 256)
        assert project.push(flood, **{"Content-Length": str(256 * MIB)}).status_code == 413
        bomb = gzip.compress(b"\0" * 16 * MIB) * 60
        assert project.push(bomb, **{"Content-Encoding": "gzip"}).status_code == 415
        too_large = {"candidate": ("a.csv", b"\0" * MIB)}
        assert "limit of 1 MiB" in project.owner.submit(f"{project.path}/upload", too_large).text

        for path in ("api/push", "upload"):
            length = {"Content-Length": "1000"}
            assert answer_to_headers(project, f"{project.path}/{path}", **length) == 429
        assert colleague.submit(f"{project.path}/upload").status_code == 422
        assert process.children() == []


def overlapping_selections(count):
    """Each has a run of its own and two that all share, so that pushes race to store those."""
    frames = pushes.candidates()
    return [
        pushes.selection(frames | {"large": pushes.scores([n, 30], cost=3)}) for n in range(count)
    ]


def assert_whole(cli, database):
    """Every run has its scores and a selection, and every selection can be made again."""
    stored = contents(database)
    runs = {row.key for row in stored["runs"]}
    assert runs == {row.run for row in stored["scores"]} == {row.run for row in stored["decided"]}
    assert len(stored["decided"]) == 3 * len(stored["results"])
    assert cli("workspace", "check", "--database", database).exit_code == 0
    return {row.id for row in stored["results"]}


def test_fifty_pushes_at_once_and_a_kill_among_them_lose_nothing_acknowledged(new_database, cli):
    database, bodies = new_database(), [body_of(each) for each in overlapping_selections(50)]
    acknowledged = []

    def push(index):
        with suppress(httpx.TransportError):
            reply = project.push(bodies[index], tokens[index % 2])
            acknowledged.append(reply.raise_for_status().json())

    with Server(database) as server, ThreadPoolExecutor(50) as pool:
        project = server.first_owner().new_project()
        colleague = project.invite("member")
        tokens = [project.token, colleague.secret_from(f"{project.path}/tokens", label="CI")]
        pushing = pool.map(push, range(50))
        wait_until(lambda: len(acknowledged) >= 5)
        server.kill()
        list(pushing)
    kept = assert_whole(cli, database)
    assert {receipt["id"] for receipt in acknowledged} <= kept
    assert len(kept) < 50

    acknowledged.clear()
    with Server(database) as server, ThreadPoolExecutor(50) as pool:
        assert server.setup_path is None
        project.owner.base_url = server.url
        list(pool.map(push, range(50)))
    assert len(assert_whole(cli, database)) == len(acknowledged) == 50
    assert sum(receipt["new"] for receipt in acknowledged) == 50 - len(kept)


def test_a_push_that_fails_at_its_last_write_leaves_nothing(project):
    before = contents(project.server.database)
    with closing(Database(project.server.database)) as database:
        with database.writing() as db:
            db.exec_driver_sql("ALTER TABLE decided RENAME COLUMN result TO out_of_order")
        reply = project.push(body_of(pushes.comparison()))
        with database.writing() as db:
            db.exec_driver_sql("ALTER TABLE decided RENAME COLUMN out_of_order TO result")

    assert reply.status_code == 503
    assert contents(project.server.database) == before


def test_one_accounts_endless_pushes_stall_nobody_else(new_database):
    with Server(new_database()) as server, ThreadPoolExecutor(2) as pool:
        project = server.first_owner().new_project()
        colleague = project.invite("member")
        token = colleague.secret_from(f"{project.path}/tokens", label="CI")
        url = project.push(body_of(pushes.selection())).json()["url"]
        (worker,) = psutil.Process(server.process.pid).children()
        assert worker.rlimit(psutil.RLIMIT_DATA)[0] == 4096 * MIB
        worker.send_signal(signal.SIGSTOP)
        stuck = [pool.submit(project.push, body_of(pushes.run_alone(seed))) for seed in (1, 2)]
        waiting = Path(server.scratch.name)
        wait_until(lambda: sum(bool(f.stat().st_size) for f in waiting.glob("*/push")) == 2)

        assert colleague.get(url).is_success
        assert project.push(body_of(pushes.run_alone(3)), token).is_success
        assert not any(push.done() for push in stuck)

        worker.kill()
        assert sorted(push.result().status_code for push in stuck) == [200, 500]
        assert list(waiting.glob("*/push")) == []
