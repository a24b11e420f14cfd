"""Runs each page's examples in order, in one empty folder.

A block with a title is written to that file. A `console` block's `$` lines are run, and must print
the lines below them, where `...` stands for anything. A page's `python` blocks share their names.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import write

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r'^```(\w+)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
    if re.search(r"^```(console|python)$", page.read_text(), re.MULTILINE)
]


def pattern_of(expected):
    lines = (
        r"(?:.*\n)*?" if line == "..." else re.escape(line).replace(r"\.\.\.", "(?s:.*?)") + r"\n"
        for line in expected.splitlines()
    )
    return "".join(lines)


def run_console(block):
    for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, _, expected = step.replace("\\\n", "").partition("\n")
        if command.startswith("cd "):
            os.chdir(command.removeprefix("cd "))
            continue
        done = subprocess.run(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        assert re.fullmatch(pattern_of(expected), done.stdout), f"$ {command}\n{done.stdout}"
        assert done.returncode in (0, 1, 3) or "error:" in expected, f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_do_as_the_page_says(cli, monkeypatch, page):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    names = {"__name__": "example"}
    for language, title, block in BLOCK.findall(page.read_text()):
        if title:
            write(title, block)
        elif language == "console":
            run_console(block)
        elif language == "python":
            exec(compile(block, page.name, "exec"), names)
