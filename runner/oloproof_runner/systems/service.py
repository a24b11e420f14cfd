"""An HTTP service as a system: one POST per case."""

import asyncio
import os
import re
import time

import aiohttp

from oloproof import InputError, quoted
from oloproof_runner.project import VARIABLE
from oloproof_runner.systems.base import Job, System, outcome_of_reply
from oloproof_runner.worker.serve import LARGEST_OUTPUT, TIMED_OUT, TOO_LARGE, Outcome


class Service(System):
    def __init__(self, job: Job) -> None:
        super().__init__(job)
        assert job.system.http
        self._http = job.system.http
        self._session: aiohttp.ClientSession | None = None

    async def call(self, case_input: str) -> Outcome:
        self._session = self._session or aiohttp.ClientSession(
            headers=self._headers(),
            connector=aiohttp.TCPConnector(limit=0),
            cookie_jar=aiohttp.DummyCookieJar(),  # One case must not carry over into the next.
            timeout=aiohttp.ClientTimeout(),
        )
        began = time.perf_counter()
        timeout_s = self.job.system.timeout_s
        try:
            async with asyncio.timeout(timeout_s):
                status, reply = await self._post(self._session, self.request_body(case_input))
        except TimeoutError:
            return Outcome(timeout_s, failure=TIMED_OUT)
        except (aiohttp.ClientError, OSError) as error:
            failure = f"gave no answer ({type(error).__name__})"
            return Outcome(time.perf_counter() - began, failure=failure)
        seconds = min(time.perf_counter() - began, timeout_s)
        if status // 100 != 2:
            detail = reply[:4000].decode(errors="replace")
            return Outcome(seconds, failure=f"answered HTTP {status}", detail=detail)
        if len(reply) > LARGEST_OUTPUT:
            return Outcome(seconds, failure=TOO_LARGE)
        return outcome_of_reply(reply, seconds)

    async def stop(self) -> None:
        if self._session:
            await self._session.close()

    async def _post(self, session: aiohttp.ClientSession, body: bytes) -> tuple[int, bytes]:
        # Content goes only to the address that the user named, so a redirect is a failure.
        async with session.post(str(self._http.url), data=body, allow_redirects=False) as response:
            reply = bytearray()
            while len(reply) <= LARGEST_OUTPUT and (chunk := await response.content.read(2**16)):
                reply += chunk
            return response.status, bytes(reply)

    def _headers(self) -> dict[str, str]:
        headers = {"content-type": "application/json"}
        for name, template in self._http.headers.items():
            value = VARIABLE.sub(self._variable, template).strip()
            if not re.fullmatch(r"[\w-]+", name, re.ASCII) or not value.isprintable():
                raise InputError(
                    f"{self.job.place}: the header {quoted(name)} holds a character that HTTP "
                    "forbids, such as a line break. Remove it."
                )
            headers[name.lower()] = value
        return headers

    def _variable(self, match: re.Match[str]) -> str:
        if not (value := os.environ.get(match[1])):
            raise InputError(f"{self.job.place}: a header needs {quoted(match[1])}. Set it.")
        return value
