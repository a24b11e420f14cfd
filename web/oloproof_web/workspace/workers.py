"""Runs heavy work in other processes, so that pages answer meanwhile."""

import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache

from anyio import BrokenWorkerProcess, CapacityLimiter, Semaphore, to_process

from oloproof import OloproofError
from oloproof_web.workspace.storage.database import Database
from oloproof_web.workspace.storage.projects import Member

type Job[Input, Output] = Callable[[Database, Member, Input], Output]


class Workers:
    """A few processes, started on demand. No one account can take the last of them."""

    def __init__(self, database: Database, count: int, memory_mib: int) -> None:
        self._setup = (database.address, memory_mib)
        self._all = CapacityLimiter(count)
        self._shares: dict[int, Semaphore] = defaultdict(lambda: Semaphore(count - 1))

    async def run[Input, Output](self, job: Job[Input, Output], by: Member, given: Input) -> Output:
        async with self._shares[by.account]:
            try:
                return await to_process.run_sync(
                    _work, self._setup, job, by, given, limiter=self._all
                )
            except BrokenWorkerProcess, MemoryError:
                raise OloproofError(
                    "The worker stopped, most likely for want of memory. Send less at a time, or "
                    "ask the workspace's host to raise --worker-memory-mib."
                ) from None


def _work[Input, Output](
    setup: tuple[str, int], job: Job[Input, Output], by: Member, given: Input
) -> Output:
    return job(_set_up(*setup), by, given)


@cache
def _set_up(address: str, memory_mib: int) -> Database:
    """Once in each worker: cap its memory, so that no file can take the machine's, and connect."""
    if sys.platform == "linux":
        import resource

        for kind, cap in ((resource.RLIMIT_DATA, memory_mib * 2**20), (resource.RLIMIT_CORE, 0)):
            hard = resource.getrlimit(kind)[1]
            soft = cap if hard == resource.RLIM_INFINITY else min(cap, hard)
            resource.setrlimit(kind, (soft, hard))
    return Database(address)
