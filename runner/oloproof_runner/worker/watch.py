"""Notices all that a Python system reads, and reports each thing before the system has it.

Audit hooks (PEP 578) show files, listings and processes. Imports, environment variables and
`stat` raise no event that says enough, so those are wrapped.
"""

import functools
import os
import site
import sys
import sysconfig
import threading
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import SourceFileLoader
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from oloproof_runner.worker.facts import Fact, Kind, Observer, Subject

_PROCESS_EVENTS = (
    *("subprocess.Popen", "os.system", "os.exec", "os.fork", "os.forkpty"),
    *("os.posix_spawn", "os.spawn", "os.startfile", "_winapi.CreateProcess"),
    "_posixsubprocess.fork_exec",  # `multiprocessing` raises no other.
)
# These run `uname` or `ldconfig` to describe the machine, as most model SDKs have them do.
_MACHINE_QUERIES = {"platform", "ctypes.util", "uuid"}
# These list the project's folder to find modules, which `find_spec` covers more narrowly.
_IMPORT_MACHINERY = ("importlib._bootstrap", "importlib.metadata", "importlib_metadata")
# The interpreter and the C library read these out of sight.
_NATIVE_VARIABLES = ("TZ", "LANG", "LC_ALL", "PYTHONOPTIMIZE", "PYTHONUTF8")


class Watch:
    """Reports facts from `start` on. A file is reported again if it is used after a change."""

    def __init__(self, folder: Path, store: Path, report: Callable[[Fact], None]) -> None:
        self.active = False
        self._folder = folder
        self._observer = Observer(store)
        self._report = report
        self._inside = threading.local()
        self._seen: dict[Subject, object] = {}
        self._made: set[str] = set()  # Files whose whole content came from the system itself.
        self._written: set[str] = set()
        self._scratch: set[str] = set()  # Files and folders that `tempfile` made.
        installation = [sysconfig.get_path("stdlib"), sysconfig.get_path("platstdlib")]
        installation += [*site.getsitepackages(), site.getusersitepackages()]
        roots = [root for root in installation if not folder.is_relative_to(root)]
        self._ignored = tuple(
            f"{root}{os.sep}" for root in (*roots, store, "/proc", "/sys", "/dev")
        )

    def start(self) -> None:
        """Install the hooks. They stay for the life of the process."""
        self._note("python", "")
        for name in _NATIVE_VARIABLES:
            self._note("variable", name)
        self._wrap_environment()
        self._wrap_probes()
        self._skip_bytecode()
        sys.meta_path.insert(0, self)
        handlers: dict[str, Callable[..., None]] = {
            "open": self._opened,
            "os.listdir": self._listed,
            "os.scandir": self._listed,
            "os.mkdir": lambda path, *_: self._adding_to(self._watched(path)),
            "os.rename": self._removed,
            "os.remove": self._removed,
            "tempfile.mkstemp": self._made_scratch,
            "tempfile.mkdtemp": self._made_scratch,
            "sqlite3.connect": self._connected,
            "ctypes.dlopen": lambda path: self._note_path("file", path),
            "import": lambda _, extension, *__: self._note_path("file", extension),
            **dict.fromkeys(_PROCESS_EVENTS, self._spawned),
        }

        def audit(event: str, arguments: tuple[Any, ...]) -> None:
            if event in handlers:
                self._handle(handlers[event], *arguments)

        sys.addaudithook(audit)
        self.active = True

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> None:
        """Note where an import looks, then leave the finding to Python's own finders."""
        self._handle(self._importing, name, path)

    def _handle(self, handler: Callable[..., None], *arguments: object) -> None:
        # Observing opens files too, which must not count as the system's doing.
        if self.active and not getattr(self._inside, "handler", False):
            self._inside.handler = True
            try:
                handler(*arguments)
            finally:
                self._inside.handler = False

    def _note(self, kind: Kind, name: str, signature: object = True) -> None:
        if self._seen.get((kind, name)) != signature:
            self._report(Fact(kind, name, self._observer.observe(kind, name)))
            self._seen[kind, name] = signature

    def _watched(self, path: Any) -> str | None:
        """Make a path absolute, or return None if what is there cannot make a result stale."""
        if not isinstance(path, str | bytes | os.PathLike):
            return None
        name = os.path.abspath(os.fsdecode(path))  # noqa: PTH100 (links must stay unresolved)
        if f"{name}{os.sep}".startswith(self._ignored):
            return None
        is_scratch = self._scratch and not self._scratch.isdisjoint(_lineage(name))
        return None if is_scratch else name

    def _note_path(self, kind: Kind, path: object) -> None:
        name = self._watched(path)
        if name and not (kind == "probe" and name in self._written):
            self._note(kind, name, _signature(name))

    def _withdraw(self, kind: Kind, name: str) -> None:
        if self._seen.pop((kind, name), None):
            self._report(Fact(kind, name, None))

    def _opened(self, path: object, _mode: object, flags: int) -> None:
        name = self._watched(path)
        if name is None:
            return
        if flags & os.O_TRUNC or (flags & os.O_EXCL and not Path(name).exists()):
            # If the system reads this back, that counts: it may write a default for users to edit.
            self._written.add(name)
            self._made.add(name)
        elif flags & os.O_WRONLY:
            self._adding_to(name)
        else:
            self._note_path("file", name)

    def _adding_to(self, name: str | None) -> None:
        """Forget that the system asked after a log or folder that it now adds to or makes."""
        if name:
            self._written.add(name)
            self._withdraw("probe", name)

    def _removed(self, path: object, *_: object) -> None:
        if (name := self._watched(path)) and name in self._made:
            self._withdraw("file", name)

    def _made_scratch(self, path: object) -> None:
        if name := self._watched(path):
            self._scratch.add(name)

    def _listed(self, path: object) -> None:
        if not next(_callers(), "").startswith(_IMPORT_MACHINERY):
            self._note_path("listing", "." if path is None else path)

    def _connected(self, database: object) -> None:
        if isinstance(database, str) and database.startswith("file:"):
            database = unquote(urlsplit(database).path)
        if database:
            self._note_path("database", database)

    def _spawned(self, *_: object) -> None:
        if _MACHINE_QUERIES.isdisjoint(_callers()):
            self._note("unwatched", "")

    def _importing(self, name: str, path: Sequence[str] | None) -> None:
        # A module that is added later may satisfy an optional import, or shadow the one found.
        for folder in filter(None, map(self._watched, list(sys.path if path is None else path))):
            self._note("module", f"{folder}{os.sep}{name.rpartition('.')[2]}")
        local = (self._folder / f"{name}.py", self._folder / name / "__init__.py")
        if (
            path is None
            and name not in sys.stdlib_module_names
            and not any(map(Path.exists, local))
        ):
            self._note("package", name)

    def _wrap_environment(self) -> None:
        environ: Any = type(os.environ)
        get, iterate = environ.__getitem__, environ.__iter__

        def watched_get(mapping: object, key: Any) -> Any:
            if isinstance(key, str | bytes):
                name = os.fsdecode(key)
                self._handle(self._note, "variable", name.upper() if os.name == "nt" else name)
            return get(mapping, key)

        def watched_iterate(mapping: object) -> Iterator[Any]:
            # Whoever goes through the variables may use any, or the lack of any. The exception is
            # the search for proxies, which every HTTP client makes: it is shown only those.
            suffix = "_proxy" if "urllib.request" in islice(_callers(), 2) else ""
            self._handle(self._note, "environment", suffix)
            return (key for key in iterate(mapping) if os.fsdecode(key).lower().endswith(suffix))

        environ.__getitem__, environ.__iter__ = watched_get, watched_iterate

    def _wrap_probes(self) -> None:
        def probed(path: object = None, *_: object) -> None:
            self._note_path("probe", path)

        abilities = (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks)
        for name in ("stat", "lstat", "access"):
            original = getattr(os, name)
            setattr(os, name, wrapped := self._wrapped(original, probed))
            for able in (*abilities, os.supports_effective_ids):
                if original in able:
                    able.add(wrapped)
        if os.name == "nt":  # There these do not go through `os.stat`.
            for name in ("exists", "isfile", "isdir"):
                setattr(os.path, name, self._wrapped(getattr(os.path, name), probed))

    def _wrapped(self, function: Callable[..., Any], handler: Callable[..., None]) -> Any:
        def wrapper(*arguments: Any, **keywords: Any) -> Any:
            self._handle(handler, *arguments)
            return function(*arguments, **keywords)

        # Like the built-in that it replaces, this does not become a method when a class holds it.
        return staticmethod(functools.wraps(function)(wrapper))

    def _skip_bytecode(self) -> None:
        """Compile the user's modules afresh: a .pyc outlives a same-size edit within one second."""
        path_stats = SourceFileLoader.path_stats

        def stats_of_installed(loader: SourceFileLoader, path: str) -> Any:
            if self._watched(path):
                raise OSError("This makes the loader neither read nor write bytecode.")
            return path_stats(loader, path)

        SourceFileLoader.path_stats = stats_of_installed  # type: ignore[method-assign, assignment]


def _lineage(name: str) -> Iterator[str]:
    """Give a path and each folder above it."""
    while name:
        yield name
        name = name.rpartition(os.sep)[0]


def _signature(name: str) -> object:
    """Return a cheap sign of whether a path has changed since it was last observed."""
    try:
        status = Path(name).stat()
    except OSError, ValueError:
        return "absent"
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


def _callers() -> Iterator[str]:
    """Name the modules on the stack, innermost first, leaving out this one."""
    frame: FrameType | None = sys._getframe()
    while frame:
        if (module := str(frame.f_globals.get("__name__"))) != __name__:
            yield module
        frame = frame.f_back
