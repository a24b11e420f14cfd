"""Runs heavy work in other processes, so that pages answer meanwhile."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import TypeVar

from anyio import BrokenWorkerProcess, CapacityLimiter, Semaphore, to_process

from oloproof import OloproofError
from oloproof_web.workspace.storage.database import Database
from oloproof_web.workspace.storage.projects import Member

Input = TypeVar("Input")
Output = TypeVar("Output")

# A worker keeps its connection from one job to the next.
_database_at = cache(Database)


class Workers:
    """A few processes, started on demand. No one account can take the last of them."""

    def __init__(self, database: Database, count: int) -> None:
        self._address = database.address
        self._all = CapacityLimiter(count)
        self._shares: dict[int, Semaphore] = defaultdict(lambda: Semaphore(max(1, count - 1)))

    async def run(
        self, job: Callable[[Database, Member, Input], Output], by: Member, given: Input
    ) -> Output:
        async with self._shares[by.account]:
            try:
                return await to_process.run_sync(
                    _work, job, self._address, by, given, limiter=self._all
                )
            except BrokenWorkerProcess:
                raise OloproofError(
                    "The worker stopped, perhaps for want of memory. Try again."
                ) from None


def _work(
    job: Callable[[Database, Member, Input], Output], address: str, by: Member, given: Input
) -> Output:
    return job(_database_at(address), by, given)
