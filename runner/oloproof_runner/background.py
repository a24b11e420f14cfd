"""Runs a coroutine on a thread of its own, so that the caller may have an event loop already."""

import asyncio
from collections.abc import Callable, Coroutine, Generator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any

TICK_S = 0.1


def in_background[Result, Tick](
    work: Coroutine[Any, Any, Result], tick: Callable[[], Tick]
) -> Generator[Tick, None, Result]:
    """Yield ticks until the work is done. Ctrl-C, or closing this, cancels it and waits."""
    started: Future[asyncio.Task[Result]] = Future()

    async def main() -> Result:
        started.set_result(task := asyncio.create_task(work))
        return await task

    with ThreadPoolExecutor(1) as thread:
        done = thread.submit(asyncio.run, main())
        try:
            while wait([done], TICK_S).not_done:
                yield tick()
        finally:
            task = started.result()
            with suppress(RuntimeError):  # The loop has closed: there is nothing to cancel.
                task.get_loop().call_soon_threadsafe(task.cancel)
    return done.result()
