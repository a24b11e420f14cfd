"""`oloproof init`."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer

from oloproof.cli.console import new_app, say
from oloproof.errors import InputError, printable
from oloproof.files import name_of

app = new_app()

EXAMPLES = Path(__file__).parent.parent / "examples"
_GENERATORS = ("make_exports.py", "make_cases.py")
_NEXT = {
    "second-opinion": "oloproof scores import before.csv after.csv --policy release.yaml",
    "select": "oloproof select select.yaml",
    "plugin": "cat README.md",
}


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to put it.")] = Path(),
    example: Annotated[
        Literal["second-opinion", "select", "plugin"] | None,
        typer.Option(help="An example to copy."),
    ] = None,
    ci: Annotated[Literal["github"] | None, typer.Option(help="A CI workflow to write.")] = None,
) -> None:
    """Copy an example or a CI workflow into a folder. No file is ever overwritten."""
    sources = [EXAMPLES / name for name in (example, ci and f"ci-{ci}") if name]
    if not sources:
        raise InputError("Say what to write, such as --example second-opinion or --ci github.")
    with TemporaryDirectory() as scratch:
        for source in sources:
            shutil.copytree(
                source, scratch, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True
            )
        # An example's data is simulated from a seed, by a script that it comes with.
        for script in _GENERATORS:
            if Path(scratch, script).exists():
                subprocess.run(
                    [sys.executable, "-B", script], cwd=scratch, check=True, capture_output=True
                )
        written = _copy_new(Path(scratch), folder)
    say("\n".join(f"Wrote {name_of(path)}" for path in written))
    if example:
        enter = "" if folder == Path() else f"cd {printable(shlex.quote(str(folder)))} && "
        say(f"\nNext:\n  {enter}{_NEXT[example]}")


def _copy_new(source: Path, folder: Path) -> list[Path]:
    files = sorted(path for path in source.rglob("*") if path.is_file())
    targets = [folder / path.relative_to(source) for path in files]
    for target in targets:
        blocking = [parent for parent in target.parents if parent.is_file()]
        if blocking or os.path.lexists(target):
            raise InputError(
                f"{name_of([*blocking, target][0])} exists, so nothing was written. "
                "Move it aside, or choose another folder."
            )
    for path, target in zip(files, targets, strict=True):
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, target)
    return targets
