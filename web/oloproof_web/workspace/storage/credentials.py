"""Secrets and passwords. The database holds their hashes alone."""

import hashlib
import secrets
from contextlib import suppress
from functools import cache
from threading import BoundedSemaphore
from unicodedata import normalize

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from oloproof import InputError

SHORTEST_PASSWORD = 12

_argon2 = PasswordHasher()
# Each hash takes 64 MiB, so a crowd at the sign-in page must queue.
_hashing = BoundedSemaphore(2)


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def hash_of(secret: str) -> str:
    """Hash a secret of ours. It has 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode()).hexdigest()


def hash_password(password: str) -> str:
    if len(password) < SHORTEST_PASSWORD:
        raise InputError(f"Choose a password of at least {SHORTEST_PASSWORD} characters.")
    with _hashing:
        return _argon2.hash(normalize("NFKC", password))


def is_password(password: str, password_hash: str | None) -> bool:
    """Check a password. It takes as long with no hash, so that time does not give names away."""
    against = password_hash or _decoy()
    with _hashing, suppress(VerificationError):
        return _argon2.verify(against, normalize("NFKC", password))
    return False


@cache
def _decoy() -> str:
    return hash_password(new_secret())
