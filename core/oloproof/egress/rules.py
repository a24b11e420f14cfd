"""The egress policy, `egress.yaml`: where results may go, and with what in them."""

import posixpath
from difflib import get_close_matches
from pathlib import Path
from typing import Literal
from urllib.parse import unquote, urlsplit

from pydantic import PrivateAttr, field_validator

from oloproof.documents import read_document
from oloproof.errors import InputError, printable, quoted
from oloproof.files import name_of
from oloproof.models import Model

FILE_NAMES = ("egress.yaml", "egress.yml")


class EgressPolicy(Model):
    """Without a file, IDs and scores go wherever the user names. Nothing lets content out."""

    version: Literal[1] = 1
    destinations: tuple[str, ...] | None = None
    withhold_criteria: tuple[str, ...] = ()
    case_ids: Literal["plain", "hashed"] = "plain"

    _path: Path = PrivateAttr(Path(FILE_NAMES[0]))

    @field_validator("destinations", mode="before")
    @classmethod
    def _empty_allows_none(cls, destinations: object) -> object:
        """Commenting out the last destination must not allow them all."""
        return () if destinations is None else destinations

    @classmethod
    def find(cls, *folders: Path) -> EgressPolicy:
        """Read the file in or above these folders or the working one, so that no `cd` skips it."""
        found = {path for folder in (*folders, Path()) if (path := _nearest(folder.resolve()))}
        if len(found) > 1:
            names = " and ".join(sorted(map(name_of, found)))
            raise InputError(f"Both {names} apply here. Work from the folder of the one you mean.")
        if not found:
            return cls()
        (path,) = found
        policy = read_document(path, cls)
        policy._path = path
        return policy

    def withheld_among(self, criteria: set[str]) -> set[str]:
        """Return the criteria to withhold, refusing a name that looks like a slip for another."""
        names = {name.casefold() for name in self.withhold_criteria}
        withheld = {criterion for criterion in criteria if criterion.casefold() in names}
        for name in sorted(names - {criterion.casefold() for criterion in withheld}):
            for criterion in sorted(criteria - withheld):
                spelt = criterion.casefold()
                if name in spelt or get_close_matches(name, [spelt], cutoff=0.8):
                    raise InputError(
                        f"{name_of(self._path)} withholds {quoted(name)}, which no run here has. "
                        f"Did you mean {quoted(criterion)}? Nothing was sent. Correct or remove it."
                    )
        return withheld

    def require_allowed(self, destination: str | Path) -> None:
        """Refuse a destination that is not at or under one of `destinations`."""
        if self.destinations is None:
            return
        parts = _parts(destination, Path())
        allowed = (_parts(entry, self._path.parent) for entry in self.destinations)
        if not any(parts[: len(entry)] == entry for entry in allowed):
            raise InputError(
                f"{name_of(self._path)} does not allow sending to {printable(str(destination))}. "
                "Nothing was sent. Add it to `destinations` if it should be allowed."
            )


def _nearest(folder: Path) -> Path | None:
    paths = (parent / name for parent in (folder, *folder.parents) for name in FILE_NAMES)
    return next((path for path in paths if path.exists()), None)


def _parts(destination: str | Path, folder: Path) -> tuple[object, ...]:
    """Split a URL or a path into steps, so that a prefix matches whole steps alone."""
    if isinstance(destination, Path) or "://" not in destination:
        return (folder / destination).resolve().parts
    try:
        url = urlsplit(destination)
        port = url.port or {"http": 80, "https": 443}.get(url.scheme)
    except ValueError:
        raise InputError("A destination is not a valid URL. Check its host and port.") from None
    steps = posixpath.normpath(f"/{unquote(url.path)}").split("/")
    return (url.scheme, url.hostname, port, *filter(None, steps))
