"""Calls a Python system on the cases that arrive, several at a time, each within its time limit."""

import asyncio
import dataclasses
import importlib
import inspect
import json
import threading
import time
import traceback
from collections.abc import Awaitable, Callable
from functools import reduce
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NamedTuple, Self

LARGEST_OUTPUT = 16 * 2**20
TIMED_OUT = "timed out"
TOO_LARGE = f"returned over {LARGEST_OUTPUT // 2**20} MiB"

Requests = SimpleQueue[tuple[int, object] | None]


class Outcome(NamedTuple):
    """What came of one call: the output as JSON, or else a failure.

    `failure` says what kind it was and holds no content. `detail` may hold some.
    """

    seconds: float
    output: str | None = None
    failure: str | None = None
    detail: str = ""

    @classmethod
    def of(cls, value: object, seconds: float) -> Self:
        """Make the outcome of a call that returned `value`."""
        try:
            output = json.dumps(value, default=_plain)
        except Exception as error:
            return cls(seconds, failure="returned what JSON cannot hold", detail=str(error))
        return (
            cls(seconds, output) if len(output) <= LARGEST_OUTPUT else cls(seconds, None, TOO_LARGE)
        )


def _plain(value: Any) -> object:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"Return text, numbers, lists and dicts in place of {type(value).__name__}.")


class Function:
    """The user's callable, taking the input and, if it has a place for it, the config."""

    def __init__(self, reference: str, config: dict[str, Any]) -> None:
        module, _, attributes = reference.partition(":")
        target: Any = reduce(getattr, attributes.split("."), importlib.import_module(module))
        signature = inspect.signature(target)
        self._target = target
        self._config = json.dumps(config)  # Each call gets a copy, so none can alter another's.
        self._by_name = "config" in list(signature.parameters)[1:]
        self._by_position = not self._by_name and (bool(config) or not _takes(signature, 1))
        if not self._by_name and not _takes(signature, 1 + self._by_position):
            raise TypeError(f"{attributes} must take (input, config), or (input) if there is none")
        self.is_async = any(map(inspect.iscoroutinefunction, (target, type(target).__call__)))

    def __call__(self, case_input: object) -> Any:
        if self._by_name:
            return self._target(case_input, config=json.loads(self._config))
        if self._by_position:
            return self._target(case_input, json.loads(self._config))
        return self._target(case_input)


def _takes(signature: inspect.Signature, count: int) -> bool:
    try:
        signature.bind(*[None] * count)
    except TypeError:
        return False
    return True


def place_of(error: BaseException, folder: Path) -> str:
    """Say where in the project's own code an error passed last, if it did."""
    for frame, line in reversed(list(traceback.walk_tb(error.__traceback__))):
        file = Path(frame.f_code.co_filename)
        if file.is_relative_to(folder) and "site-packages" not in file.relative_to(folder).parts:
            return f" at {file.relative_to(folder)}, line {line}"
    return ""


class Server:
    """Answers each request exactly once: with its outcome, or with a timeout if that is first."""

    def __init__(
        self,
        function: Function,
        folder: Path,
        timeout_s: float,
        send: Callable[..., None],
    ) -> None:
        self._function = function
        self._folder = folder
        self._timeout_s = timeout_s
        self._send = send
        self._started: dict[int, float] = {}

    def serve(self, requests: Requests, concurrency: int) -> None:
        """Work until a request is None. The main thread works too, as some systems need it to."""
        if self._function.is_async:
            asyncio.run(self._serve_async(requests))
            return
        # A plain function may yet return an awaitable, as a decorated async one does.
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        threading.Thread(target=self._expire_overdue, daemon=True).start()
        for _ in range(concurrency - 1):
            threading.Thread(target=self._serve_sync, args=(requests,), daemon=True).start()
        self._serve_sync(requests)

    def _serve_sync(self, requests: Requests) -> None:
        for number, case_input in iter(requests.get, None):
            self._started[number] = time.perf_counter()
            try:
                value = self._function(case_input)
                if inspect.isawaitable(value):
                    value = asyncio.run_coroutine_threadsafe(_awaited(value), self._loop).result()
            except BaseException as error:
                self._finish(number, error=error)
            else:
                self._finish(number, value)
        requests.put(None)

    def _expire_overdue(self) -> None:
        while True:
            time.sleep(min(self._timeout_s / 10, 0.1))
            for number, start in self._started.copy().items():
                if time.perf_counter() - start > self._timeout_s:
                    self._finish(number, error=_Overdue())

    async def _serve_async(self, requests: Requests) -> None:
        loop = asyncio.get_running_loop()
        ended = asyncio.Event()
        calls: set[asyncio.Task[None]] = set()

        def begin(number: int, case_input: object) -> None:
            calls.add(call := loop.create_task(self._call_async(number, case_input)))
            call.add_done_callback(calls.discard)

        def forward() -> None:
            for request in iter(requests.get, None):
                loop.call_soon_threadsafe(begin, *request)
            loop.call_soon_threadsafe(ended.set)

        threading.Thread(target=forward, daemon=True).start()
        await ended.wait()

    async def _call_async(self, number: int, case_input: object) -> None:
        # Timed by the loop, not by a thread: if one case blocks the loop, the others must not be
        # blamed. The runner then hears nothing, and tries each of them alone.
        loop = asyncio.get_running_loop()
        timer = loop.call_later(self._timeout_s, self._finish, number, None, _Overdue())
        self._started[number] = time.perf_counter()
        try:
            value = await self._function(case_input)
        except BaseException as error:
            self._finish(number, error=error)
        else:
            self._finish(number, value)
        timer.cancel()

    def _finish(
        self, number: int, value: object = None, error: BaseException | None = None
    ) -> None:
        start = self._started.pop(number, None)
        if start is None:
            return
        seconds = time.perf_counter() - start
        if seconds > self._timeout_s or isinstance(error, _Overdue):
            outcome = Outcome(self._timeout_s, failure=TIMED_OUT)
        elif error is not None:
            failure = f"raised {type(error).__name__}{place_of(error, self._folder)}"
            trace = error.__traceback__ and error.__traceback__.tb_next
            detail = "".join(traceback.format_exception(type(error), error, trace))
            outcome = Outcome(seconds, failure=failure, detail=detail[-8000:])
        else:
            outcome = Outcome.of(value, seconds)
        self._send("done", number, *outcome)


class _Overdue(Exception):
    """A call has used up its time."""


async def _awaited(value: Awaitable[object]) -> object:
    return await value
