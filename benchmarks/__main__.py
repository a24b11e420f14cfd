"""Runs the benchmarks and writes docs/benchmarks.md. Name topics to measure only those again."""

import os
import platform
import re
import sys
from importlib import import_module

from benchmarks.harness import ROOT

PAGE = ROOT / "docs" / "benchmarks.md"
TOPICS = {
    "coverage": "Error rates of the interval",
    "cases_needed": "Cases needed",
    "judges": "Judges",
    "selection": "Selection",
    "planning": "Planning",
    "speed": "Speed",
    "scaling": "Growth",
    "file_adapters": "Adapters for result files",
    "hosted_adapters": "Adapters for hosted tools",
    "runner": "Running systems",
    "pages": "Reports and the workbench",
    "workspace": "The workspace",
}
INTRODUCTION = f"""# Benchmarks

`make bench` measures everything here and writes this page; `python -m benchmarks TOPIC` measures
one part again. Each ratio is from one run, side by side, with every peer in a venv of its own.
Data is simulated unless a public data set is named.

The machine: {os.cpu_count()} cores, {platform.system()} on {platform.machine()}, \
Python {platform.python_version()}.
"""


def main(topics: list[str]) -> None:
    for topic in topics:
        tables = import_module(f"benchmarks.{topic}").measure(False)
        text = "\n".join(table.markdown() for table in tables)
        print(text, flush=True)
        _, *parts = re.split(r"\n## (.*)\n\n", PAGE.read_text() if PAGE.exists() else "")
        sections = dict(zip(parts[::2], parts[1::2], strict=True)) | {TOPICS[topic]: text}
        kept = (title for title in TOPICS.values() if title in sections)
        PAGE.write_text(INTRODUCTION + "".join(f"\n## {t}\n\n{sections[t]}" for t in kept))


if __name__ == "__main__":
    main(sys.argv[1:] or list(TOPICS))
