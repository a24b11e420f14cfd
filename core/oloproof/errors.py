"""The errors that reach users as a message and an exit code, never as a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

FAULTS_SHOWN = 10


class OloproofError(Exception):
    """Something other than the input went wrong: a service, a plugin or the disk."""

    exit_code = 5


class InputError(OloproofError, ValueError):
    """The input or usage is wrong. The message gives place, cause and remedy."""

    exit_code = 2


class PluginError(OloproofError):
    """A plugin failed to load, or broke its contract."""

    @classmethod
    def from_crash(cls, who: str, error: Exception) -> PluginError:
        """A vendor's error can quote content or a key, so only its type is told."""
        return cls(f"{who} failed with {type(error).__name__}. Set OLOPROOF_DEBUG=1 to see where.")


class PluginConflictError(PluginError):
    """Two plugins offer one name."""


def quoted(text: str, longest: int = 80) -> str:
    """Quote a user's name or ID for a message: on one line, and cut short if long."""
    return f'"{printable(text if len(text) <= longest else text[:longest] + "…")}"'


def printable(text: str) -> str:
    """Spell out control characters, so that users' text cannot drive a terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def suggest(name: str, valid: Iterable[str], most: int = 12) -> str:
    """Return a sentence with the valid name nearest to `name`, or else the choices."""
    choices = list(valid)
    if nearest := get_close_matches(name, choices, n=1, cutoff=0.45):
        return f"Did you mean {quoted(nearest[0])}?"
    listed = ", ".join(map(quoted, choices[:most])) + (", …" if len(choices) > most else "")
    return f"Choose from {listed}." if choices else "There are none to choose from."


def fault_list(faults: Sequence[str], total: int) -> str:
    """Put the first ten faults on a line each, and count the rest."""
    shown = list(faults[:FAULTS_SHOWN])
    if rest := total - len(shown):
        shown.append(f"… and {rest:,} more {'fault' if rest == 1 else 'faults'}.")
    return "\n".join(shown)
