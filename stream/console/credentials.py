"""Passwords and random secrets. Only their hashes are kept."""

import hashlib
import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from schemas.errors import UsageError

SHORTEST_PASSWORD, LONGEST_PASSWORD = 12, 1_000

_HASHER = PasswordHasher()
_HASHING = threading.Semaphore(2)  # Each hash takes 64 MiB.


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def digest(secret: str) -> bytes:
    return hashlib.sha256(_as_bytes(secret)).digest()


def hash_password(password: str, account: str) -> str:
    if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
        raise UsageError(f"a password has {SHORTEST_PASSWORD} to {LONGEST_PASSWORD:,} characters")
    if len(set(password.casefold().replace(account.casefold(), "").replace("mediawatch", ""))) < 5:
        raise UsageError("that password is too easy to guess; try a few unrelated words")
    with _HASHING:
        return _HASHER.hash(_as_bytes(password))


def matches(password: str, password_hash: str | None) -> bool:
    """It takes as long with no hash, so that the time tells nobody which accounts exist."""
    try:
        with _HASHING:
            return _HASHER.verify(password_hash or _decoy(), _as_bytes(password))
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return _HASHER.hash(new_secret())


def _as_bytes(text: str) -> bytes:
    # Keyboards differ in how they compose an accent.
    return unicodedata.normalize("NFKC", text).encode(errors="replace")
