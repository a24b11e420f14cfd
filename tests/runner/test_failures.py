"""Crashes and hangs are charged to the case that had them, once and for good."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from oloproof import InputError
from tests.runner.projects import values_of, wait_for

FAILS_AT_FIRST = """
    import os

    def answer(n):
        count(n)
        if n == 1:
            try:
                os.mkdir("failed-once")
            except FileExistsError:
                return n
            raise RuntimeError("the secret question " + chr(0xD800))
        return n
"""


def test_running_again_keeps_a_crash_and_retrying_is_on_record(folder):
    folder.code(FAILS_AT_FIRST)
    first = folder.run()
    assert values_of(first) == [0, None, 2]
    assert "raised RuntimeError at agent.py, line 15 (1 case" in first.notes[1]
    assert "secret" not in "".join(first.notes)
    assert "the secret question" in next(folder.store.glob("failures-*.log")).read_text()
    assert (folder.run().id, folder.calls()) == (first.id, 3)

    retried = folder.run(retry_failed=True)
    assert (values_of(retried), retried.execution.retried, folder.calls()) == ([0, 1, 2], 1, 1)
    assert folder.run().execution.retried == 1


def test_retries_are_part_of_the_system(folder):
    folder.code(FAILS_AT_FIRST)
    folder.project(retries=1)
    run = folder.run()
    assert (values_of(run), run.execution.retried, folder.calls()) == ([0, 1, 2], 0, 4)


FAULTS = {
    "hang": ("def", "time.sleep(600)", "timed out"),
    "async hang": ("async def", "await asyncio.sleep(600)", "timed out"),
    "blocked loop": ("async def", "time.sleep(600)", "timed out"),
    "held interpreter": ("def", "re.match('(a*)*b', 'a' * 99)", "timed out"),
    "exit": ("def", "os._exit(3)", "exited with code 3"),
    "killed": ("async def", "os.kill(os.getpid(), 9)", "signal 9"),
    "sys.exit": ("async def", "sys.exit(1)", "raised SystemExit"),
}


@pytest.mark.parametrize(("kind", "fault", "told"), FAULTS.values(), ids=FAULTS)
def test_a_fault_takes_no_other_case_with_it(folder, kind, fault, told):
    pause = "time.sleep" if kind == "def" else "await asyncio.sleep"
    folder.cases(5)
    folder.project(concurrency=3, timeout_s=0.5)
    folder.code(f"""
        import asyncio, os, re, sys, time

        {kind} answer(n):
            {pause}(0.01 if n == 1 else 0.05)
            if n == 1:
                {fault}
            return n
    """)
    run = folder.run()
    assert values_of(run) == [0, None, 2, 3, 4]
    assert told in run.notes[1]


def test_a_hard_crash_that_does_not_recur_is_still_counted(folder):
    folder.project(concurrency=3)
    folder.code("""
        import os, time

        def answer(n):
            time.sleep(0.05)
            try:
                os.mkdir("crashed-once")
            except FileExistsError:
                time.sleep(0.05)
                return n
            os._exit(1)
    """)
    assert folder.values().count(None) == 1


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("def other(n): pass", "no attribute 'answer'"),
        ("import no_such_module", "ModuleNotFoundError at agent.py, line 5"),
        ("def answer(a, b, c): pass", r"must take \(input, config\)"),
        ("import os; os._exit(4)", "exited with code 4 while being imported"),
    ],
)
def test_a_system_that_cannot_be_loaded_is_bad_input_not_a_result(folder, source, told):
    folder.code(source)
    with pytest.raises(InputError, match=f"line 2: agent:answer could not be loaded.*{told}"):
        folder.run()


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interruption_loses_only_the_cases_in_flight(folder, interruption):
    folder.cases(10)
    folder.project(concurrency=2)
    folder.code("""
        import os, time

        def answer(n):
            count(os.getpid())
            if n >= 6:
                with open("gate", "rb") as gate:
                    gate.read()
            return n
    """)
    os.mkfifo(folder.path / "gate")
    command = [Path(sys.executable).with_name("oloproof"), "run"]
    with subprocess.Popen(
        command, cwd=folder.path, stderr=subprocess.PIPE, start_new_session=True
    ) as process:
        wait_for(lambda: len(folder.logged()) == 8)
        os.killpg(process.pid, interruption)
        # The worker shares this pipe, so its end shows that no process was left behind.
        _, errors = process.communicate(timeout=30)
    assert process.returncode != 0
    assert b"Traceback" not in errors

    folder.calls()
    folder.cases(6)
    assert (folder.values(), folder.calls()) == ([0, 1, 2, 3, 4, 5], 0)
