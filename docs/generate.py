"""An MkDocs hook that fills the reference pages from the installed commands and public names."""

import io
from collections.abc import Iterator
from contextlib import redirect_stdout
from importlib import import_module
from typing import Any

import oloproof
from oloproof.cli.main import run


def help_pages(*words: str) -> Iterator[tuple[str, str]]:
    """Give the name and `--help` of a command, and of each command under it."""
    with redirect_stdout(io.StringIO()) as output:
        if run([*words, "--help"]):
            raise RuntimeError(f"{words} has no help")
    text = output.getvalue()
    yield " ".join(["oloproof", *words]), text
    below = [line.split()[0] for line in text.partition("\nCommands:\n")[2].splitlines()]
    if words == ("scores", "export"):
        below = list(oloproof.installed_plugins().sources.offers)
    for word in below:
        yield from help_pages(*words, word)


def public_names() -> Iterator[str]:
    for module in ("oloproof", "oloproof.testing", "oloproof.render", "oloproof.cli"):
        yield f"## `{module}`"
        yield from (f"::: {module}.{name}" for name in import_module(module).__all__)


def on_page_markdown(markdown: str, **_: Any) -> str:
    if "<!-- commands -->" in markdown:
        return markdown + "".join(
            f"\n## {name}\n\n```text\n{text}```\n" for name, text in help_pages()
        )
    if "<!-- names -->" in markdown:
        return "\n\n".join([markdown, *public_names()])
    return markdown
