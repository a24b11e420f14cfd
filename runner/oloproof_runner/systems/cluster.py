"""Any system, called on the workers of a Dask cluster.

Each Dask worker runs the system just as this machine would, so a system that crashes hard takes
no Dask worker with it. Dask runs the calls of a lost worker again elsewhere.
"""

import asyncio
import time
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from distributed import Client, get_worker

from oloproof import InputError, OloproofError, printable, quoted
from oloproof_runner.systems import local_system
from oloproof_runner.systems.base import Job, System
from oloproof_runner.worker.facts import Fact, Observer, Subject
from oloproof_runner.worker.serve import Outcome

WAIT_S = 10
IDLE_S = 600


@asynccontextmanager
async def open_cluster(job: Job, address: str) -> AsyncIterator[System]:
    try:
        client = await Client(  # type: ignore[no-untyped-call]
            address, asynchronous=True, set_as_default=False, timeout=WAIT_S
        )
    except OSError, ValueError:
        raise OloproofError(
            f"No Dask scheduler answers at {quoted(address)}. Give one such as tcp://host:8786."
        ) from None
    async with client:
        yield Cluster(job, client)


class Cluster(System):
    def __init__(self, job: Job, client: Client) -> None:
        super().__init__(job)
        self._client: Any = client
        self._run = uuid.uuid4().hex
        self._began = time.time()
        self._facts_heard: dict[str, int] = {}

    async def call(self, case_input: str) -> Outcome:
        heard = dict(self._facts_heard)
        host, facts, outcome = await self._submit(_call, self._run, heard, case_input)
        news = facts[self._facts_heard.get(host, 0) - heard.get(host, 0) :]
        self._facts_heard[host] = self._facts_heard.get(host, 0) + len(news)
        self._refuse_other_copy(news)
        self.facts += news
        return outcome

    async def survey(self, subjects: Sequence[Subject]) -> list[str]:
        values = await self._submit(_survey, subjects)
        self._refuse_other_copy(Fact(*s, value) for s, value in zip(subjects, values, strict=True))
        return values

    async def stop(self) -> None:
        # What this cannot reach is ended by the worker itself once it has been idle.
        with suppress(OSError, TimeoutError):
            await asyncio.wait_for(self._client.run(_stop, self._run, on_error="ignore"), WAIT_S)

    async def _submit[Answer](
        self, task: Callable[..., Awaitable[Answer]], *arguments: object
    ) -> Answer:
        try:
            # Dask looks inside lists, dicts and tuples for tasks, so the arguments go unseen.
            future = self._client.submit(_apply, _Parcel(task, self.job, *arguments), pure=False)
            answer: Answer = await future
        except OloproofError:
            raise
        except Exception as error:
            raise OloproofError(
                f"The Dask cluster failed with {type(error).__name__}. Its workers need this "
                "version of Oloproof. Finished cases are kept, so run again to resume."
            ) from error
        return answer

    def _refuse_other_copy(self, facts: Iterable[Fact]) -> None:
        """Refuse to test a copy of the project that differs from the one here."""
        for kind, name, value in facts:
            path = Path(name)
            if kind != "file" or not path.is_relative_to(self.job.folder) or not path.is_file():
                continue
            differs = Observer(self.job.store).observe(kind, name) != value
            if differs and path.stat().st_ctime < self._began:
                raise InputError(
                    f"The cluster's copy of {printable(name)} differs from this machine's. "
                    "Bring the workers up to date."
                )


# The rest runs on Dask's workers.


class _Parcel:
    def __init__(self, task: Callable[..., Awaitable[Any]], job: Job, *arguments: object) -> None:
        self.task, self.job, self.arguments = task, job, arguments


class _Host:
    """One run's system on one Dask worker. It stops if the run is killed and goes quiet."""

    def __init__(self, job: Job, key: tuple[str, str]) -> None:
        self.id = uuid.uuid4().hex
        self.system = local_system(job)
        self.used_at = time.monotonic()
        self.reaper = asyncio.create_task(self._stop_when_idle(key))

    async def _stop_when_idle(self, key: tuple[str, str]) -> None:
        try:
            while time.monotonic() - self.used_at < IDLE_S + 3 * self.system.job.system.timeout_s:
                await asyncio.sleep(IDLE_S)
        finally:
            del _hosts[key]
            await self.system.stop()


_hosts: dict[tuple[str, str], _Host] = {}


async def _apply(parcel: _Parcel) -> Any:
    if not parcel.job.folder.is_dir():
        raise InputError(
            f"A Dask worker has no {printable(str(parcel.job.folder))}. Each needs the project at "
            "the same path, on a shared disk or in its image."
        )
    return await parcel.task(parcel.job, *parcel.arguments)


async def _call(
    job: Job, run: str, heard: dict[str, int], case_input: str
) -> tuple[str, list[Fact], Outcome]:
    key = (get_worker().id, run)
    host = _hosts[key] = _hosts.get(key) or _Host(job, key)
    host.used_at = time.monotonic()
    outcome = await host.system.call(case_input)
    # Any reply may be lost, so each carries all the facts not yet known to have arrived.
    return host.id, host.system.facts[heard.get(host.id, 0) :], outcome


async def _survey(job: Job, subjects: Sequence[Subject]) -> list[str]:
    return await local_system(job).survey(subjects)


async def _stop(run: str, dask_worker: Any) -> None:
    if host := _hosts.get((dask_worker.id, run)):
        host.reaper.cancel()
        await asyncio.wait([host.reaper])
