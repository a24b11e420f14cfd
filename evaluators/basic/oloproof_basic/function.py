"""The `python` evaluator: the user's own function, which counts as a judge."""

import asyncio
import contextvars
import copy
import hashlib
import inspect
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

from pydantic import Field, JsonValue

from oloproof import (
    Evaluator,
    InputError,
    Model,
    OloproofError,
    Scorer,
    Setting,
    Trial,
    printable,
    quoted,
)
from oloproof_basic.fields import Scale, criterion_of
from oloproof_basic.project_code import ProjectCode
from oloproof_basic.reads import files_read


class PythonOptions(Model):
    """Calls your function, sync or async, with the case and the output."""

    callable: str = Field(
        pattern=r"^[\w-]+(\.[\w-]+)*:[\w.]+$", description="The function, as `module:function`."
    )
    scale: Scale | None = Field(
        None, description="The range of its scores. Without one, it must give true or false."
    )
    config: dict[str, JsonValue] = Field({}, description="Keyword arguments for the function.")
    depends_on: tuple[str, ...] = Field(
        (), description="Files and folders that it reads while scoring."
    )
    version: str | None = Field(
        None, description="Change this when anything else that decides its scores does."
    )
    concurrency: int = Field(1, ge=1, le=1024, description="Calls at a time.")


def _prepare(options: PythonOptions, setting: Setting) -> Scorer:
    function, files = _load(options, setting.folder)
    files |= set(_declared_files(options.depends_on, setting.folder))
    turns = asyncio.Semaphore(options.concurrency)

    async def score(trial: Trial) -> Any:
        case, config = copy.deepcopy((trial.case, options.config))
        async with turns:
            with files_read(setting.folder) as read:
                value = await _call(partial(function, case, trial.output, **config), setting)
        if undeclared := read - files:
            # Otherwise loosening a threshold in that file would look like a better system.
            name = quoted(min(undeclared).relative_to(setting.folder).as_posix())
            raise InputError(f"{options.callable} read {name}. List it under its `depends_on`.")
        return value

    definition = [
        options.model_dump(mode="json", exclude_defaults=True, exclude={"concurrency"}),
        sorted(_fingerprint(file, setting.folder) for file in files),
    ]
    criterion = criterion_of("python", definition, setting, options.scale)
    return Scorer(replace(criterion, judge=f"python:{options.callable}"), score)


def _load(options: PythonOptions, folder: Path) -> tuple[Callable[..., Any], set[Path]]:
    """Return the function, with the files of its code and those read on importing it."""
    module_name, _, attributes = options.callable.partition(":")
    code = ProjectCode(folder)
    try:
        with files_read(folder) as files:
            module = code.load(module_name)
        function: Any = reduce(getattr, attributes.split("."), module)
        inspect.signature(function).bind("case", "output", **options.config)
        files |= code.sources(module_name)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"{options.callable} could not be loaded as a function of (case, output). "
            f"{type(error).__name__}: {printable(code.plain(str(error)))}."
        ) from None
    return function, files | ({Path(module.__file__)} if module.__file__ else set())


def _declared_files(names: Iterable[str], folder: Path) -> Iterator[Path]:
    for name in names:
        if not (path := folder / name).exists():
            raise InputError(f"`depends_on` names {quoted(name)}, which is not there.")
        files = filter(Path.is_file, (path, *path.rglob("*")))
        yield from (file for file in files if "__pycache__" not in file.parts)


def _fingerprint(file: Path, folder: Path) -> tuple[str, str]:
    """Identify a file in a way that is the same in any checkout, whatever its line endings."""
    name = file.relative_to(folder).as_posix() if file.is_relative_to(folder) else file.name
    return name, hashlib.sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()


async def _call(call: Callable[[], Any], setting: Setting) -> Any:
    try:
        async with asyncio.timeout(setting.timeout_s):
            value = await _in_thread(call)
            return await value if inspect.isawaitable(value) else value
    except TimeoutError as error:
        raise OloproofError("The function timed out.") from error
    except (Exception, SystemExit) as error:
        raise OloproofError(f"The function raised {type(error).__name__}.") from error


def _in_thread(call: Callable[[], Any]) -> asyncio.Future[Any]:
    """Like `asyncio.to_thread`, but a call that hangs cannot keep the process from exiting."""
    result: Future[Any] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(call())
        except StopIteration:  # A future cannot carry this one.
            result.set_exception(RuntimeError("StopIteration"))
        except BaseException as error:
            result.set_exception(error)

    threading.Thread(target=contextvars.copy_context().run, args=(run,), daemon=True).start()
    return asyncio.wrap_future(result)


PYTHON = Evaluator("python", PythonOptions, False, _prepare)
