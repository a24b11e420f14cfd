"""A next step for the user, with its command ready to paste."""

import shlex
from pathlib import Path
from typing import NamedTuple

from oloproof.errors import printable


class Step(NamedTuple):
    sentence: str
    command: str | None = None


class Invocation(NamedTuple):
    """The policy and store that the user named, which a next command must name again."""

    policy: Path | None = None
    store: Path | None = None

    def command(self, *words: str, policy: bool = False) -> str:
        named = ["--policy", str(self.policy)] if policy and self.policy else []
        named += ["--store", str(self.store)] if self.store else []
        return printable(shlex.join(["oloproof", *words, *named]))
