"""The kinds of system that a project can name."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec

from oloproof import InputError, install_advice
from oloproof_runner.systems.base import Job, System
lazy from oloproof_runner.systems.cluster import open_cluster
lazy from oloproof_runner.systems.function import WatchedFunction
lazy from oloproof_runner.systems.program import Program
lazy from oloproof_runner.systems.service import Service


def local_system(job: Job) -> System:
    """Make the system that a job names, to be called on this machine."""
    if job.system.http:
        return Service(job)
    if job.system.command:
        return Program(job)
    return WatchedFunction(job)


@asynccontextmanager
async def open_system(job: Job, scheduler: str | None) -> AsyncIterator[System]:
    """Give a job's system, here or on a cluster. It starts with its first call."""
    if scheduler is None:
        yield local_system(job)
        return
    if find_spec("distributed") is None:
        raise InputError(f"--scheduler needs Dask. {install_advice('dask')}")
    async with open_cluster(job, scheduler) as system:
        yield system
