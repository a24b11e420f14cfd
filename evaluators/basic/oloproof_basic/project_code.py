"""Loads a project's own modules apart from all others, and knows which files they consist of.

Two candidates may each have a `checks.py`, and one process may run a project again after an edit.
So each load gets a package of its own, compiled from source, in which `import helper` is sent to
the project's `helper`.
"""

import ast
import builtins
import importlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec
from itertools import count
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, TextIO

from oloproof_basic.reads import is_own

_numbers = count()


class ProjectCode:
    """The modules in one folder, and in those of its subfolders that are on the import path."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._roots_by_path: dict[tuple[str, ...], list[Path]] = {}
        self._package = f"_oloproof_project_{next(_numbers)}"
        self._builtins = vars(builtins) | {"__import__": self._import, "print": _print_aside}
        root = ModuleSpec(self._package, None, is_package=True)
        root.submodule_search_locations = [str(folder)]
        sys.modules[self._package] = module_from_spec(root)
        sys.meta_path.insert(0, self)
        importlib.invalidate_caches()

    def load(self, name: str) -> ModuleType:
        return importlib.import_module(f"{self._package}.{name}" if self._has(name) else name)

    def sources(self, name: str) -> set[Path]:
        """Return a module's file and those of the project that it imports, even in a function."""
        found: set[Path] = set()
        waiting = [name.split(".")]
        while waiting:
            parts = waiting.pop()
            if not (parts and (root := self._root_of(parts[0]))):
                continue
            for file in set(_files_of(root, parts)) - found:
                found.add(file)
                package = file.parent.relative_to(root).parts
                waiting += _imports(ast.parse(file.read_bytes(), file), package)
        return found

    def plain(self, message: str) -> str:
        """Name modules in a message as the user knows them."""
        return message.replace(f"{self._package}.", "")

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not name.startswith(f"{self._package}."):
            return None
        parent, _, last = name.rpartition(".")
        if parent == self._package and (root := self._root_of(last)):
            path = [str(root)]
        spec = PathFinder.find_spec(name, path)
        if spec and isinstance(spec.loader, SourceFileLoader):
            spec.loader = _Loader(name, spec.loader.path, self._builtins)
        return spec

    def _has(self, name: str) -> bool:
        return self._root_of(name.partition(".")[0]) is not None

    def _root_of(self, top: str) -> Path | None:
        """Return the folder that holds a top-level module, if the module is the project's."""
        roots = [self._folder]
        if top not in sys.stdlib_module_names:
            roots += self._inner_roots()
        for root in roots:
            if any(_files_of(root, [top])):
                return root
        # A plain folder is a package only if nothing installed has its name.
        plain = next((root for root in roots if (root / top).is_dir()), None)
        return None if plain is None or _is_installed(top) else plain

    def _inner_roots(self) -> list[Path]:
        """Give folders such as `src`, which an editable install or the code puts on the path."""
        # An import inside a function asks again for every case, so each path is searched once.
        if (path := tuple(sys.path)) not in self._roots_by_path:
            roots = (Path(entry).resolve() for entry in path)
            # What `pip install --target` fills is others' code, which may not load twice.
            self._roots_by_path[path] = [
                root
                for root in roots
                if is_own(root, self._folder) and not any(root.glob("*.dist-info"))
            ]
        return self._roots_by_path[path]

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        if level or not self._has(name):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self._package}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self._package}.{name.partition('.')[0]}"]


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, own_builtins: dict[str, Any]) -> None:
        super().__init__(name, path)
        self._builtins = own_builtins

    def get_code(self, fullname: str) -> CodeType:
        # A .pyc outlives a same-size edit within one second.
        return self.source_to_code(self.get_data(self.path), self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._builtins
        super().exec_module(module)


def _files_of(root: Path, parts: Sequence[str]) -> Iterator[Path]:
    for depth in range(1, len(parts) + 1):
        path = root.joinpath(*parts[:depth])
        yield from filter(Path.is_file, (path / "__init__.py", Path(f"{path}.py")))


def _print_aside(*values: object, file: TextIO | None = None, **options: Any) -> None:
    """Keep standard output for the command's own result, which may be JSON."""
    print(*values, file=file or sys.stderr, **options)


def _is_installed(name: str) -> bool:
    spec = find_spec(name)
    return spec is not None and spec.origin is not None


def _imports(tree: ast.AST, package: Sequence[str]) -> Iterator[list[str]]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = list(package[: len(package) - node.level + 1]) if node.level else []
            base += node.module.split(".") if node.module else []
            yield from ([*base, alias.name] for alias in node.names)
