"""Empty environments to install into, and decoy wheels that must stay out of them."""

import json
import os
import subprocess
import sys
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
UV = [sys.executable, "-m", "uv", "--quiet"]


def project_of(folder: Path) -> dict:
    return tomllib.loads((folder / "pyproject.toml").read_text("utf-8"))["project"]


VERSION = project_of(ROOT)["version"]
PACKAGES = sorted(
    path.parent
    for folders in ("core", "runner", "web", "adapters/*", "evaluators/*", "methods/*", "sinks/*")
    for path in ROOT.glob(f"{folders}/pyproject.toml")
)
OUR_NAMES = {"oloproof"} | {project_of(folder)["name"] for folder in PACKAGES}


def run(*command: str | Path, cwd: Path, exits: int = 0) -> subprocess.CompletedProcess[str]:
    """Run a command with no way into this checkout or its environment."""
    hidden = ("PYTHON", "VIRTUAL_ENV", "OLOPROOF_", "PYTEST_", "MAKE", "GIT_")
    env = {name: value for name, value in os.environ.items() if not name.startswith(hidden)}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == exits, f"{command}\n{done.stdout}\n{done.stderr}"
    return done


def commit_all(folder: Path) -> None:
    """Commit all that a folder holds, making it a repository if it is none."""
    author = ["-c", "user.name=tests", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    run("git", "init", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", *author, "commit", "--message", "Add everything", cwd=folder)


def write_decoys(folder: Path) -> Path:
    """Write what a stranger could publish: each of our names, at our version and a higher one."""
    for name in OUR_NAMES:
        for version in (VERSION.partition("+")[0], "99.0"):
            stem = f"{name.replace('-', '_')}-{version}"
            files = {
                "METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
                "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
                "RECORD": "",
            }
            with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
                for file, text in files.items():
                    wheel.writestr(f"{stem}.dist-info/{file}", text)
    return folder


@dataclass(frozen=True)
class Environment:
    """A virtual environment in `folder`, where its commands also run."""

    folder: Path
    installer: str = "uv"

    def __post_init__(self) -> None:
        if self.installer == "pip":
            run(sys.executable, "-m", "venv", "venv", cwd=self.folder)
        else:
            run(*UV, "venv", "--python", sys.executable, "venv", cwd=self.folder)

    @property
    def bin(self) -> Path:
        return self.folder / "venv" / "bin"

    def install(self, *arguments: str | Path, exits: int = 0) -> subprocess.CompletedProcess[str]:
        if self.installer == "pip":
            return self.run("python", "-m", "pip", "install", *arguments, exits=exits)
        install = [*UV, "pip", "install", "--python", self.bin / "python"]
        return run(*install, *arguments, cwd=self.folder, exits=exits)

    def run(
        self, program: str, *arguments: str | Path, exits: int = 0
    ) -> subprocess.CompletedProcess[str]:
        return run(self.bin / program, *arguments, cwd=self.folder, exits=exits)

    def our_packages(self) -> dict[str, str]:
        """The version of each installed package that has one of our names."""
        listing = [*UV, "pip", "list", "--format", "json", "--python", self.bin / "python"]
        packages = json.loads(run(*listing, cwd=self.folder).stdout)
        return {each["name"]: each["version"] for each in packages if each["name"] in OUR_NAMES}
