"""Talks to the one endpoint that the user named, and sends it only the key named for it."""

import asyncio
import os
import time
from typing import Any, NamedTuple

import httpx2
import openai

from oloproof import InputError, OloproofError, quoted
from oloproof_llm.options import JudgeOptions

# The client would add OPENAI_ORG_ID, OPENAI_CUSTOM_HEADERS and the like, whatever the host.
_HEADERS = {"accept", "accept-encoding", "content-length", "content-type", "host", "user-agent"}

_MISCONFIGURED = {
    401: "Check the key in the variable that `api_key_env` names.",
    403: "Check that the key may use this model.",
    404: "Check `base_url` and `model`.",
} | dict.fromkeys((301, 302, 307, 308), "Redirects are not followed: put the target in `base_url`.")
_BAD_REQUEST = (
    " The case may be too long, or the model may need `structured: false` or `temperature: null`."
)


class Reply(NamedTuple):
    text: str
    cut_short: bool


class Endpoint:
    def __init__(self, options: JudgeOptions, timeout_s: float) -> None:
        self._options = options
        self._timeout_s = timeout_s
        self._authorization = _authorization(options.api_key_env)
        self._tls = httpx2.create_ssl_context()
        self._next_request = 0.0
        self._has_answered = False

    async def complete(self, request: dict[str, Any]) -> Reply:
        """Return the model's reply. An error never quotes the server, which may echo content."""
        judge = f"The judge at {self._options.base_url}"
        try:
            async with self._client() as client:
                response = await client.post(
                    "/chat/completions", body=request, cast_to=httpx2.Response
                )
        except openai.APIStatusError as error:
            answered = f"{judge} answered HTTP {error.status_code}."
            if remedy := _MISCONFIGURED.get(error.status_code):
                raise InputError(f"{answered} {remedy}") from None
            hint = _BAD_REQUEST if isinstance(error, openai.BadRequestError) else ""
            raise OloproofError(answered + hint) from None
        except openai.APITimeoutError:
            raise OloproofError(f"{judge} did not answer in {self._timeout_s:g} s.") from None
        except openai.APIConnectionError:
            if self._has_answered:
                raise OloproofError(f"{judge} could no longer be reached.") from None
            # Otherwise every case would wait out its retries, only to be missing.
            raise InputError(f"{judge} cannot be reached. Start it, or mend `base_url`.") from None
        try:
            choice = response.json()["choices"][0]
            return Reply(str(choice["message"]["content"]), choice.get("finish_reason") == "length")
        except ValueError, LookupError, TypeError:
            raise OloproofError(f"{judge} did not answer with a chat completion.") from None

    def _client(self) -> openai.AsyncOpenAI:
        # One per case, since a connection belongs to an event loop and a scorer is never closed.
        http = httpx2.AsyncClient(
            verify=self._tls,
            follow_redirects=False,
            event_hooks={
                "request": [self._set_headers, self._wait_turn],
                "response": [self._note_answer],
            },
        )
        return openai.AsyncOpenAI(
            base_url=str(self._options.base_url),
            api_key="replaced by _set_headers",
            timeout=self._timeout_s,
            max_retries=self._options.retries,
            http_client=http,
        )

    async def _set_headers(self, request: httpx2.Request) -> None:
        for name in request.headers.keys() - _HEADERS:
            del request.headers[name]
        request.headers.update(self._authorization)

    async def _note_answer(self, _: httpx2.Response) -> None:
        self._has_answered = True

    async def _wait_turn(self, _: httpx2.Request) -> None:
        if rate := self._options.requests_per_minute:
            now = time.monotonic()
            turn = max(now, self._next_request)
            self._next_request = turn + 60 / rate
            await asyncio.sleep(turn - now)


def _authorization(variable: str | None) -> dict[str, str]:
    if variable is None:
        return {}
    key = os.environ.get(variable, "").strip()
    if not (key and key.isascii() and key.isprintable()):
        # The name is not echoed if it looks like the key itself, pasted in by mistake.
        named = quoted(variable) if variable.isupper() else "that `api_key_env` names"
        raise InputError(f"The environment variable {named} holds no key. Set it to the judge's.")
    return {"Authorization": f"Bearer {key}"}
