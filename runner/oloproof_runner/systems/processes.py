"""Starts the processes that systems run in, and makes sure that they end."""

import asyncio
import os
import signal
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from pathlib import Path

from oloproof_runner.worker.serve import LARGEST_OUTPUT

# A shell changes these between commands. A system that copies its environment would seem to change.
_SHELL_STATE = ("_", "OLDPWD", "SHLVL")


@asynccontextmanager
async def start(command: Sequence[str], folder: Path, stderr: int | None) -> AsyncIterator[Process]:
    """Run a command for the length of the block, then end it and its children."""
    environment = {name: value for name, value in os.environ.items() if name not in _SHELL_STATE}
    process = await asyncio.create_subprocess_exec(
        *command,
        cwd=folder,
        env=environment | {"PWD": str(folder)},
        stdin=PIPE,
        stdout=PIPE,
        stderr=stderr,
        limit=3 * LARGEST_OUTPUT,  # Room for an output that is escaped once more in a message.
        # Ctrl-C must not reach the system, or it would be saved as the system's own crash.
        start_new_session=True,
    )
    try:
        yield process
    finally:
        kill(process)
        # A child that left the group could hold the pipes open, and with them this wait.
        with suppress(TimeoutError):
            await asyncio.wait_for(process.wait(), 2)


def start_worker(folder: Path) -> AbstractAsyncContextManager[Process]:
    """Start the module that runs and watches Python systems."""
    return start([sys.executable, "-P", "-u", "-m", "oloproof_runner.worker"], folder, stderr=None)


def kill(process: Process) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            process.kill()
        else:
            os.killpg(process.pid, signal.SIGKILL)


def ending(code: int) -> str:
    """Say how a process ended, to follow "The system"."""
    if code >= 0:
        return f"exited with code {code}"
    return f"was ended by signal {-code} ({signal.strsignal(-code)})"
