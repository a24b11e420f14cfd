"""The JSON and Markdown sinks."""

from collections.abc import Callable
from pathlib import Path

from pydantic import Field

from oloproof.egress.door import Cleared
from oloproof.files import name_of, require_writable, written_whole
from oloproof.hookspecs import Sink
from oloproof.models import Model
from oloproof.render.markdown import markdown_of


class PathOptions(Model):
    path: Path = Field(description="The file to write.")


def _destination(options: PathOptions) -> Path:
    require_writable(options.path)
    return options.path


def file_sink(name: str, render: Callable[[Cleared], str]) -> Sink:
    """Make a sink that writes one text file, whole or not at all, at its `path` option."""

    def send(cleared: Cleared, options: PathOptions) -> str:
        with written_whole(options.path) as aside:
            aside.write_text(render(cleared), encoding="utf-8")
        return f"Wrote {name_of(options.path)}."

    return Sink(name, PathOptions, _destination, send)


SINKS = [
    file_sink("json", lambda cleared: cleared.record.model_dump_json(indent=2) + "\n"),
    file_sink("markdown", lambda cleared: markdown_of(cleared.record)),
]
