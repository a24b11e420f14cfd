"""Points `oloproof` at its sibling packages, so that no installer looks for them in an index."""

import os
import subprocess
import tomllib
from pathlib import Path
from typing import Any

from hatchling.metadata.plugin.interface import MetadataHookInterface

PIP_CLONES = ("pip-install-", "pip-req-build-", "pip-wheel-", "pip-download-")


class SiblingsHook(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        extras = {name: self._requirement(entry) for name, entry in self.config["extras"].items()}
        metadata["dependencies"] = [self._requirement(entry) for entry in self.config["plain"]]
        metadata["optional-dependencies"] = {
            **{name: [requirement] for name, requirement in extras.items()},
            "all": list(extras.values()),
        }

    def _requirement(self, entry: str) -> str:
        """Turn `folder` or `folder[extra]` into a requirement that only our package meets."""
        folder, bracket, extra = entry.partition("[")
        path = Path(self.root, folder).resolve()
        project = tomllib.loads((path / "pyproject.toml").read_text("utf-8"))["project"]
        name = project["name"] + bracket + extra
        if os.environ.get("OLOPROOF_RELEASE") == "1":
            return f"{name}=={project['version']}"
        if self._is_temporary_clone():
            # pip 23 takes a URL without a host for a malformed requirement.
            origin = self._git("remote", "get-url", "origin").replace(":///", "://localhost/")
            return f"{name} @ git+{origin}@{self._git('rev-parse', 'HEAD')}#subdirectory={folder}"
        return f"{name} @ {path.as_uri()}"

    def _is_temporary_clone(self) -> bool:
        """pip deletes its clone but caches the wheel, so a path into the clone would dangle."""
        root = Path(self.root)
        in_pip = any(folder.name.startswith(PIP_CLONES) for folder in (root, root.parent))
        return in_pip and (root / ".git").exists()

    def _git(self, *arguments: str) -> str:
        return subprocess.check_output(["git", *arguments], cwd=self.root, text=True).strip()
