"""What every kind of system offers the engine."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from oloproof import OloproofError
from oloproof_runner.project import SystemBlock
from oloproof_runner.systems.processes import start_worker
from oloproof_runner.worker.facts import Fact, Subject
from oloproof_runner.worker.serve import Outcome


class Job(NamedTuple):
    """A system, the folder that it runs in, the store's folder, and its place for messages."""

    system: SystemBlock
    folder: Path
    store: Path
    place: str


class System(ABC):
    """Something to call once per case. What a call used is in `facts` by the time it returns."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.facts: list[Fact] = []

    @abstractmethod
    async def call(self, case_input: str) -> Outcome:
        """Give the system one input, as JSON. Its own failure is an outcome, not an error."""

    async def stop(self) -> None:  # noqa: B027 (not every kind has something to stop)
        """End all that the calls left running."""

    async def survey(self, subjects: Sequence[Subject]) -> list[str]:
        """Say how each subject looks now, to a process like the one that the system gets."""
        async with start_worker(self.job.folder) as process:
            orders = {"store": str(self.job.store), "subjects": subjects}
            answer, _ = await process.communicate(json.dumps(orders).encode() + b"\n")
        if process.returncode:
            raise OloproofError("The check for changes to the system failed, as shown above.")
        values: list[str] = json.loads(answer)
        return values

    def request_body(self, case_input: str) -> bytes:
        """Return what a command or service is sent: the input and the config, and nothing else."""
        return f'{{"input": {case_input}, "config": {json.dumps(self.job.system.config)}}}'.encode()


def outcome_of_reply(reply: bytes, seconds: float) -> Outcome:
    """Take a command's or service's reply as JSON if it is that, and as text if not."""
    try:
        text = reply.decode("utf-8-sig")
    except UnicodeDecodeError:
        return Outcome(seconds, failure="replied with something other than UTF-8 text")
    try:
        return Outcome.of(json.loads(text), seconds)
    except ValueError, RecursionError:
        return Outcome.of(text.rstrip("\r\n"), seconds)
