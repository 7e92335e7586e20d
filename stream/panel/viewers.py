"""Viewers, their links and their consent."""

import hashlib
import secrets
from dataclasses import dataclass

from psycopg import Connection
from psycopg.rows import class_row

from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


@dataclass(frozen=True)
class Viewer:
    name: str
    """Random, so that nobody can enter a real one."""
    feed: str


def invite(transaction: Connection, feed: str) -> tuple[str, str]:
    """A new viewer's pseudonym, and the token of their link, which is not kept."""
    name, token = f"viewer-{secrets.token_hex(6)}", secrets.token_urlsafe(24)
    transaction.execute(SQL["invite"], [name, _digest(token), feed])
    return name, token


def by_link(connection: Connection, token: str) -> Viewer | None:
    """A link ends when its viewer withdraws."""
    return (
        connection.cursor(row_factory=class_row(Viewer)).execute(SQL["by_link"], [_digest(token)]).fetchone()
    )


def consent(transaction: Connection, viewer: str, wording: str) -> None:
    transaction.execute(SQL["consent"], [wording, viewer])


def hold_consent(transaction: Connection, viewer: str) -> bool:
    """Whether they have consented. If so, a withdrawal waits for this transaction and erases its rows."""
    return transaction.execute(SQL["hold_consent"], [viewer]).fetchone() is not None


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()
