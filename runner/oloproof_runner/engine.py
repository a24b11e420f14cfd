"""Takes cases through the system and the evaluators, many at a time."""

import asyncio
import hashlib
import json
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

from oloproof_runner.dataset import Dataset
from oloproof_runner.project import Project
from oloproof_runner.results import Result, open_results
from oloproof_runner.reuse import Reuse
from oloproof_runner.scoring import Grader
from oloproof_runner.source import RunOptions
from oloproof_runner.systems import open_system
from oloproof_runner.systems.base import Job, System
from oloproof_runner.tally import Tally
from oloproof_runner.worker.serve import Outcome

# Cases that may wait on a judge while the system goes on to others.
JUDGING_AHEAD = 64
FIRST_PAUSE_S = 0.25
LONGEST_PAUSE_S = 8.0


class Engine:
    """One run of a project. Reading it checks all that can be checked without a call."""

    def __init__(self, project: Project, options: RunOptions, store: Path) -> None:
        self._project = project
        self._options = options
        self._store = store
        self._graders = [Grader(project, index) for index in range(len(project.evaluators))]
        self.dataset = Dataset(project.dataset_path)
        self.tally = Tally(project.run_name, self.dataset.ids, self._graders)
        self.notes: list[str] = []
        self._calls = asyncio.Semaphore(project.system.concurrency)
        self._fault: Exception | None = None
        self._system: System
        self._reuse: Reuse

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Keep the system and the kept results at hand for `take`."""
        project = self._project
        job = Job(project.system, project.folder, self._store, project.lines.at("system"))
        with open_results(self._store) as results:
            async with open_system(job, self._options.scheduler) as self._system:
                self._reuse = Reuse(project, self._system, results)
                await self._reuse.begin(self._options.fresh)
                try:
                    yield
                finally:
                    await self._system.stop()
                    if self.tally.called and not _is_cancelled():
                        await self._reuse.end()
        self.notes = self._reuse.notes

    async def take(self, positions: Sequence[int]) -> None:
        """Finish all of these cases."""
        waiting = iter(positions)
        has_judge = not all(grader.measured for grader in self._graders)
        lanes = self._project.system.concurrency + JUDGING_AHEAD * has_judge
        async with asyncio.TaskGroup() as group:
            for _ in range(min(lanes, len(positions))):
                group.create_task(self._work_through(waiting))
        if self._fault:
            raise self._fault
        self.tally.refuse_off_scale(outputs_kept=self._reuse.is_possible)

    @property
    def _is_given_up(self) -> bool:
        # After a value off its scale, more calls are worth making only if they can be reused.
        return bool(self._fault or (self.tally.off_scale and not self._reuse.is_possible))

    async def _work_through(self, waiting: Iterator[int]) -> None:
        for position in waiting:
            try:
                await self._take_case(position)
            except Exception as error:
                # The calls in flight are paid for, so they are left to finish and be saved.
                self._fault = self._fault or error
            if self._is_given_up:
                return
            self.tally.done += 1
            if self.tally.done % 64 == 0:
                await asyncio.sleep(0)  # Reused cases never wait, and would starve the calls.

    async def _take_case(self, position: int) -> None:
        case = self.dataset[position]
        case_input = json.dumps(case["input"])
        request = hashlib.sha256(f"{case_input}\n{case['id']}".encode()).digest()
        result = kept = self._reuse.result(request)
        if result is None or (result.outcome.failure and self._options.retry_failed):
            async with self._calls:
                if self._is_given_up:
                    return
                outcome = await self._call(case_input)
            result = Result(time.time(), kept is not None, outcome)
            self._reuse.add_result(request, result)
        self.tally.add_result(position, result, reused=result is kept)
        if result.outcome.failure is None:
            for grader in self._graders:
                value = await grader.grade(case, result.outcome, self._reuse)
                self.tally.add_score(position, grader, value)

    async def _call(self, case_input: str) -> Outcome:
        outcome = await self._system.call(case_input)
        for retry in range(self._project.system.retries):
            if outcome.failure is None:
                break
            await asyncio.sleep(min(FIRST_PAUSE_S * 2**retry, LONGEST_PAUSE_S))
            outcome = await self._system.call(case_input)
        return outcome


def _is_cancelled() -> bool:
    task = asyncio.current_task()
    return task is not None and task.cancelling() > 0
