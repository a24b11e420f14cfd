"""A real Dask cluster on loopback."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

from oloproof import InputError
from tests.runner.projects import values_of, wait_for


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with (
        LocalCluster(n_workers=2, threads_per_worker=2, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


def test_losing_a_worker_half_way_gives_the_same_run(folder, client):
    def lose_a_worker():
        wait_for(lambda: len(folder.logged()) >= 40)
        os.kill(victim, signal.SIGKILL)
        return len(folder.logged())

    folder.cases(80)
    folder.project(concurrency=4)
    folder.code("""
        import os, time

        def answer(n):
            count(os.getppid())
            time.sleep(0.02)
            return 80 // (n % 40)
    """)
    here = folder.run()
    folder.calls()
    victim, survivor = client.run(os.getpid).values()

    with ThreadPoolExecutor() as thread:
        lost_at = thread.submit(lose_a_worker)
        there = folder.run(scheduler=client.scheduler.address, fresh=True)

    assert lost_at.result() < 80
    assert {str(victim), str(survivor)} <= set(folder.logged())
    assert there.id == here.id
    assert values_of(there).count(None) == 2


def test_reuse_and_bad_input_work_as_they_do_here(folder, client):
    address = client.scheduler.address
    folder.code("def answer(n):\n    count(n)\n    return int(open('prompt.txt').read())")
    for text, calls in (("1", 3), ("1", 0), ("2", 3)):
        folder.write("prompt.txt", text)
        assert (folder.values(scheduler=address), folder.calls()) == ([int(text)] * 3, calls)

    folder.code("")
    with pytest.raises(InputError, match="could not be loaded"):
        folder.run(scheduler=address)


def test_a_cluster_with_another_copy_of_the_project_is_refused(folder, client, monkeypatch):
    # One path that differs between processes stands for two machines' disks.
    if not Path("/proc/self/cwd").exists():
        pytest.skip("needs /proc")
    folder.code("def answer(n): return len(open('prompt').read())")
    folder.write("text", "the cluster's")
    monkeypatch.chdir(folder.write("here/text", "this machine's").parent)
    (folder.path / "prompt").symlink_to("/proc/self/cwd/text")
    with pytest.raises(InputError, match=r"copy of .*prompt differs"):
        folder.run(scheduler=client.scheduler.address)
