"""Accounts, and the one-time links that set their passwords."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime, timedelta

from psycopg import Connection
from psycopg.rows import class_row

from schemas.console import AccountRole
from schemas.errors import UsageError
from stream.console.credentials import digest, hash_password, new_secret
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

LINK_LIFE = timedelta(days=3)


@dataclass(frozen=True)
class Account:
    name: str
    role: AccountRole
    has_password: bool
    created_at: datetime
    closed_at: datetime | None

    @property
    def state(self) -> str:
        return "closed" if self.closed_at else "active" if self.has_password else "no password yet"


@dataclass(frozen=True)
class Link:
    account: str | None
    """None for the link that makes the first admin."""


def tidy_name(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip()


def valid_name(typed: str) -> str:
    if not re.fullmatch(r"\w[\w .@+'-]{0,79}", name := tidy_name(typed)):
        raise UsageError("a name is 1 to 80 letters, digits, spaces and the signs . @ + ' - _")
    return name


def accounts(connection: Connection) -> list[Account]:
    return connection.cursor(row_factory=class_row(Account)).execute(SQL["accounts"]).fetchall()


def add(transaction: Connection, name: str, role: AccountRole) -> str:
    """Add an account with no password, and return its name as it is kept."""
    name = valid_name(name)
    if not transaction.execute(SQL["add"], [name, role]).rowcount:
        raise UsageError(f"there is an account named {name} already; choose another name")
    return name


def change_role(transaction: Connection, name: str, role: AccountRole) -> None:
    _change(transaction, "change_role", name, role=role)
    transaction.execute(SQL["end_first_links"])


def close(transaction: Connection, name: str) -> None:
    """Its logins end at once. A new link opens it again."""
    _end_access(transaction, _change(transaction, "close", name))


def reset(transaction: Connection, name: str) -> str:
    """End the account's password and logins, and return the path of a link that sets a new one."""
    account = _change(transaction, "reset", name)
    _end_access(transaction, account)
    return _new_link(transaction, account)


def first_link(transaction: Connection) -> str | None:
    """The path of a link that makes the first admin, while there is none who can log in."""
    return None if transaction.execute(SQL["working_admins"]).rowcount else _new_link(transaction, None)


def find_link(connection: Connection, secret: str) -> Link | None:
    row = connection.execute(SQL["find_link"], [digest(secret)]).fetchone()
    return Link(*row) if row else None


def use_link(transaction: Connection, secret: str, name: str, password: str) -> str:
    """Set the password, and return the account's name. `name` counts only for the first admin."""
    transaction.execute(SQL["take_turn"])
    if not (link := find_link(transaction, secret)):
        raise UsageError("this link has been used or has expired")
    account = link.account or add(transaction, name, "admin")
    set_password(transaction, account, password)
    return account


def set_password(transaction: Connection, account: str, password: str) -> None:
    """The account's logins and links end."""
    transaction.execute(SQL["set_password"], [hash_password(password, account), account])
    _end_access(transaction, account)
    transaction.execute(SQL["end_first_links"])


def _change(transaction: Connection, query: str, name: str, **values: str) -> str:
    transaction.execute(SQL["take_turn"])
    if not (row := transaction.execute(SQL[query], {"name": valid_name(name)} | values).fetchone()):
        raise UsageError(f"there is no account named {name}; `mediawatch accounts list` shows them")
    return str(row[0])


def _end_access(transaction: Connection, account: str) -> None:
    transaction.execute(SQL["end_access"], {"account": account})


def _new_link(transaction: Connection, account: str | None) -> str:
    secret = new_secret()
    transaction.execute(SQL["add_link"], [digest(secret), account, LINK_LIFE])
    return f"/login/{secret}"
