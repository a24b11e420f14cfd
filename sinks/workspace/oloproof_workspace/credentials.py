"""Which project a push goes to, and the token that may go there with it."""

import os
import re
import stat
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import urlsplit

from oloproof import InputError, printable, read_text

URL_VARIABLE = "OLOPROOF_WORKSPACE"
TOKEN_VARIABLE = "OLOPROOF_TOKEN"

_ADDRESS = re.compile(
    r"https?://([\w.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?/projects/[a-z0-9-]+", re.ASCII
)
_TOKEN = re.compile(r"olp_[\w-]+", re.ASCII)
_FILE_LIMIT = 2**20


def project_url(given: str | None) -> str:
    """Return the project's address, by default the environment's, if a token may go to it."""
    url = _tidy(given or os.getenv(URL_VARIABLE) or "")
    if not _ADDRESS.fullmatch(url):
        raise InputError(
            f"Give the project's address in {URL_VARIABLE} or as the URL option, as its Tokens "
            "page shows it: https://HOST/projects/NAME, with nothing else."
        )
    if not is_private(url):
        raise InputError(
            f"{url} is plain HTTP, where anyone on the way could read the token. Nothing was "
            "sent. Use https://."
        )
    return url


def is_private(url: str) -> bool:
    """Whether what is sent to an address is encrypted, or stays on this machine."""
    with suppress(ValueError):
        parts = urlsplit(url)
        host = parts.hostname or ""
        return parts.scheme == "https" or host == "localhost" or ip_address(host).is_loopback
    return False


def token_for(url: str, *, typed: bool = False) -> str:
    """Take the token from the environment, else from the user's own file.

    `typed` says that the address comes from the command line, and not from a project file.
    """
    if token := os.getenv(TOKEN_VARIABLE, "").strip():
        # Else an edit to a pipeline file could send CI's token wherever it liked.
        if not typed and _tidy(os.getenv(URL_VARIABLE, "")) != url:
            raise InputError(
                f"{TOKEN_VARIABLE} goes only to the address in {URL_VARIABLE}, which is not {url}. "
                "Nothing was sent. Set the two together."
            )
        return _checked(token, TOKEN_VARIABLE)
    file = Path(os.getenv("XDG_CONFIG_HOME") or Path.home() / ".config") / "oloproof" / "tokens"
    if token := _tokens_in(file).get(url, ""):
        return _checked(token, printable(str(file)))
    raise InputError(
        f"There is no token for this project. Make one at {url}/tokens, and put it in "
        f"{TOKEN_VARIABLE}, or after the address on a line of {printable(str(file))}."
    )


def _tokens_in(file: Path) -> dict[str, str]:
    if not file.exists():
        return {}
    # Windows has no such bits: there, the profile folder is the owner's alone.
    if os.name == "posix" and file.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        name = printable(str(file))
        raise InputError(f"{name} is open to other users. Close it with: chmod 600 {name}")
    lines = (line.split() for line in read_text(file, _FILE_LIMIT).splitlines())
    return {_tidy(words[0]): words[1] for words in lines if len(words) > 1}


def _tidy(url: str) -> str:
    return url.strip().rstrip("/").lower()


def _checked(token: str, where: str) -> str:
    if not _TOKEN.fullmatch(token):
        raise InputError(f"{where} does not hold a token, which starts with olp_. Copy it again.")
    return token
