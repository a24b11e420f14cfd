"""What may be typed as a name."""

import re
from unicodedata import normalize

from oloproof import InputError

LONGEST = 100
PROJECT_PATTERN = r"^[a-z0-9][a-z0-9-]{0,62}$"


def label(text: str) -> str:
    """Return what to call a token, an invitation or a link."""
    text = text.strip()
    if not (0 < len(text) <= LONGEST and text.isprintable()):
        raise InputError(f"Give a name of up to {LONGEST} characters, on one line.")
    return text


def account_name(text: str) -> str:
    """Spell a name one way, so that no two accounts differ by letter case alone."""
    return label(normalize("NFKC", text).casefold())


def project_name(text: str) -> str:
    """Make a name fit for an address: `Support Bot` is `support-bot`."""
    name = "-".join(text.lower().split())
    if not re.fullmatch(PROJECT_PATTERN, name):
        raise InputError("A project's name takes up to 63 of a to z, digits and hyphens.")
    return name
