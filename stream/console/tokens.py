"""API tokens."""

from dataclasses import dataclass
from datetime import datetime

from psycopg import Connection
from psycopg.rows import class_row

from schemas.console import Role
from schemas.errors import UsageError
from stream.console.accounts import valid_name
from stream.console.credentials import digest, new_secret
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


@dataclass(frozen=True)
class Token:
    name: str
    role: Role
    created_at: datetime
    revoked_at: datetime | None


def tokens(connection: Connection) -> list[Token]:
    return connection.cursor(row_factory=class_row(Token)).execute(SQL["tokens"]).fetchall()


def create(transaction: Connection, name: str, role: Role) -> str:
    """The secret, which cannot be had again."""
    secret = f"mw_{new_secret()}"
    if not transaction.execute(SQL["create"], [digest(secret), valid_name(name), role]).rowcount:
        raise UsageError(f"there is a token named {name} already; revoke it, or choose another name")
    return secret


def revoke(transaction: Connection, name: str) -> None:
    if not transaction.execute(SQL["revoke"], [valid_name(name)]).rowcount:
        raise UsageError(f"no token named {name} is in use; `mediawatch tokens list` shows them")


def holder(connection: Connection, secret: str) -> tuple[str, Role] | None:
    return connection.execute(SQL["holder"], [digest(secret)]).fetchone()
