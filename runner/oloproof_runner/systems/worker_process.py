"""The runner's end of the pipe to one worker process."""

import asyncio
import json
import time
from asyncio.subprocess import Process
from collections.abc import Callable
from contextlib import suppress
from itertools import count

from oloproof import InputError, printable
from oloproof_runner.systems.base import Job
from oloproof_runner.systems.processes import ending, kill, start_worker
from oloproof_runner.worker.facts import Fact
from oloproof_runner.worker.serve import TIMED_OUT, Outcome

SHORTEST_LOAD_LIMIT_S = 60
# A live worker reports its own timeouts. One that is silent this much longer is frozen.
SILENCE_ALLOWED_S = 2.0
EXIT_ALLOWED_S = 3.0


class Death:
    """A worker ended or froze with cases in flight, one of which is to blame."""

    def __init__(self, outcome: Outcome, suspects: int) -> None:
        self.outcome = outcome
        self.suspects = suspects
        self.is_charged = False
        self.all_tried_alone = asyncio.Barrier(suspects)


class WorkerProcess:
    """Starts a worker at once. `life` ends when the worker has."""

    def __init__(self, job: Job, concurrency: int, learn: Callable[[Fact], None]) -> None:
        self.takes_cases = True
        self._job = job
        self._learn = learn
        self._numbers = count()
        self._in_flight: dict[int, asyncio.Future[Outcome | Death]] = {}
        self._loaded = asyncio.Event()
        self._load_fault: str | None = None
        self._quiet_since = time.monotonic()
        self._is_frozen = False
        self._process: Process | None = None
        self.life = asyncio.create_task(self._live(concurrency))

    async def wait_until_loaded(self) -> None:
        await self._loaded.wait()
        if self._load_fault:
            raise InputError(
                f"{self._job.place}: {self._job.system.callable} could not be loaded. "
                f"{printable(self._load_fault).rstrip('.')}."
            )

    def call(self, case_input: str) -> asyncio.Future[Outcome | Death]:
        """Send a case to a worker that is loaded and takes cases."""
        assert self._process
        assert self._process.stdin
        if not self._in_flight:
            self._quiet_since = time.monotonic()
        number = next(self._numbers)
        self._in_flight[number] = asyncio.get_running_loop().create_future()
        self._process.stdin.write(f"[{number},{case_input}]\n".encode())
        return self._in_flight[number]

    async def stop(self) -> None:
        """End the worker. An idle one first gets time to run its exit handlers."""
        if self._process and self._process.stdin and self._loaded.is_set() and not self._in_flight:
            self._process.stdin.close()
            await asyncio.wait([self.life], timeout=EXIT_ALLOWED_S)
        self.life.cancel()
        await asyncio.wait([self.life])

    async def _live(self, concurrency: int) -> None:
        system = self._job.system
        orders = system.model_dump(include={"callable", "config", "timeout_s"}) | {
            "folder": str(self._job.folder),
            "store": str(self._job.store),
            "concurrency": concurrency,
        }
        failure = "could not be given a process"
        try:
            async with start_worker(self._job.folder) as process, asyncio.TaskGroup() as group:
                assert process.stdin
                self._process = process
                process.stdin.write(json.dumps(orders).encode() + b"\n")
                guard = group.create_task(self._guard(process))
                await self._listen(process)
                self.takes_cases = False
                # Its end of the pipe closes a moment before its exit code is known.
                with suppress(TimeoutError):
                    await asyncio.wait_for(process.wait(), 1)
                guard.cancel()
            failure = TIMED_OUT if self._is_frozen else ending(process.returncode or 0)
        finally:
            self._report_death(failure)

    async def _listen(self, process: Process) -> None:
        assert process.stdout
        while (line := await process.stdout.readline()).endswith(b"\n"):
            topic, *body = json.loads(line)
            if topic == "done":
                self._finish(body[0], Outcome(*body[1:]), process)
            elif topic == "fact":
                self._learn(Fact(*body))
            else:
                self._load_fault = body[0] if topic == "unusable" else None
                self._loaded.set()

    def _finish(self, number: int, outcome: Outcome, process: Process) -> None:
        self._quiet_since = time.monotonic()
        if not (waiter := self._in_flight.pop(number)).cancelled():
            waiter.set_result(outcome)
        # A hung call cannot be stopped. The cases beside it finish, and then the process goes.
        if outcome.failure == TIMED_OUT:
            self.takes_cases = False
        if not self.takes_cases and not self._in_flight:
            kill(process)

    async def _guard(self, process: Process) -> None:
        timeout_s = self._job.system.timeout_s
        while not self._is_frozen:
            await asyncio.sleep(0.2)
            silence = time.monotonic() - self._quiet_since
            if self._loaded.is_set():
                self._is_frozen = bool(self._in_flight) and silence > timeout_s + SILENCE_ALLOWED_S
            else:
                self._is_frozen = silence > max(timeout_s, SHORTEST_LOAD_LIMIT_S)
        kill(process)

    def _report_death(self, failure: str) -> None:
        self.takes_cases = False
        if not self._loaded.is_set():
            self._load_fault = f"It {failure} while being imported"
            self._loaded.set()
        if waiters := [waiter for waiter in self._in_flight.values() if not waiter.cancelled()]:
            seconds = min(time.monotonic() - self._quiet_since, self._job.system.timeout_s)
            death = Death(Outcome(seconds, failure=failure), len(waiters))
            for waiter in waiters:
                waiter.set_result(death)
