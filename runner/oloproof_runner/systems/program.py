"""A command as a system: one process per case, so that no case can harm another."""

import asyncio
import time
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from oloproof import InputError, quoted
from oloproof_runner.systems.base import System, outcome_of_reply
from oloproof_runner.systems.processes import ending, start
from oloproof_runner.worker.serve import LARGEST_OUTPUT, TIMED_OUT, TOO_LARGE, Outcome

_ERROR_BYTES_KEPT = 4000


class Program(System):
    async def call(self, case_input: str) -> Outcome:
        command = self.job.system.command
        assert command
        try:
            async with start(command, self.job.folder, stderr=PIPE) as process:
                return await self._converse(process, self.request_body(case_input) + b"\n")
        except OSError as error:
            raise InputError(
                f"{self.job.place}: {quoted(command[0])} could not be started: {error.strerror}. "
                "Give the program and each of its arguments as an entry of `command`."
            ) from None

    async def _converse(self, process: Process, request: bytes) -> Outcome:
        assert process.stdin
        assert process.stdout
        assert process.stderr
        began = time.perf_counter()
        timeout_s = self.job.system.timeout_s
        process.stdin.write(request)
        process.stdin.close()
        errors = asyncio.create_task(_tail(process.stderr))
        with suppress(TimeoutError):
            async with asyncio.timeout(timeout_s):
                try:
                    await process.stdout.readexactly(LARGEST_OUTPUT + 1)
                except asyncio.IncompleteReadError as ended:
                    reply = ended.partial
                else:
                    return Outcome(time.perf_counter() - began, failure=TOO_LARGE)
                code = await process.wait()
                seconds = min(time.perf_counter() - began, timeout_s)
                if code:
                    return Outcome(seconds, failure=ending(code), detail=await errors)
                return outcome_of_reply(reply, seconds)
        return Outcome(timeout_s, failure=TIMED_OUT)


async def _tail(stream: asyncio.StreamReader) -> str:
    kept = b""
    while chunk := await stream.read(2**16):
        kept = (kept + chunk)[-_ERROR_BYTES_KEPT:]
    return kept.decode(errors="replace")
