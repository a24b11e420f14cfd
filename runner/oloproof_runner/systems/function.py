"""A Python callable as a system, run in worker processes that watch what it reads.

Cases share one process, which is imported once. If that process dies or freezes with several
cases in it, each is tried again alone, and from then on every case has a process to itself.
"""

import asyncio

from oloproof_runner.systems.base import Job, System
from oloproof_runner.systems.worker_process import Death, WorkerProcess
from oloproof_runner.worker.serve import Outcome

# Each holds a copy of the system, so memory sets this limit.
MOST_PROCESSES = 16


class WatchedFunction(System):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self._workers: set[WorkerProcess] = set()
        self._shared: WorkerProcess | None = None
        self._may_share = True
        self._idle: list[WorkerProcess] = []
        self._processes = asyncio.Semaphore(MOST_PROCESSES)

    async def call(self, case_input: str) -> Outcome:
        while self._may_share:
            if self._shared is None or not self._shared.takes_cases:
                self._shared = self._start(self.job.system.concurrency)
            worker = self._shared
            await worker.wait_until_loaded()
            if worker.takes_cases:
                answer = await worker.call(case_input)
                return (
                    await self._judge(answer, case_input) if isinstance(answer, Death) else answer
                )
        answer = await self._call_alone(case_input)
        return answer.outcome if isinstance(answer, Death) else answer

    async def stop(self) -> None:
        await asyncio.gather(*(worker.stop() for worker in self._workers))

    async def _judge(self, death: Death, case_input: str) -> Outcome:
        """Settle one of the cases that were in flight when their process died."""
        if death.suspects == 1:
            return death.outcome
        self._may_share = False
        try:
            answer = await self._call_alone(case_input)
        except BaseException:
            await death.all_tried_alone.abort()
            raise
        death.is_charged |= isinstance(answer, Death)
        await death.all_tried_alone.wait()
        if not death.is_charged:
            # It did not happen again, but it did happen: a second try must not wash it out.
            death.is_charged = True
            return death.outcome
        return answer.outcome if isinstance(answer, Death) else answer

    async def _call_alone(self, case_input: str) -> Outcome | Death:
        async with self._processes:
            while True:
                worker = self._idle.pop() if self._idle else self._start(concurrency=1)
                await worker.wait_until_loaded()
                if worker.takes_cases:
                    answer = await worker.call(case_input)
                    self._idle.append(worker)
                    return answer

    def _start(self, concurrency: int) -> WorkerProcess:
        worker = WorkerProcess(self.job, concurrency, self.facts.append)
        self._workers.add(worker)
        worker.life.add_done_callback(lambda _: self._workers.discard(worker))
        return worker
