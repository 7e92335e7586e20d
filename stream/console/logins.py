"""Logging in, with a brake on guessing."""

from datetime import timedelta

from psycopg import Connection

from schemas.console import Role
from schemas.values import storable
from stream.console.accounts import tidy_name
from stream.console.credentials import digest, matches, new_secret
from stream.store.database import Database
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

WINDOW = timedelta(minutes=15)
# The first limit is the one that a guesser meets, and it does not lock the real owner out elsewhere.
TRIES_AT_A_NAME_FROM_AN_ADDRESS, TRIES_FROM_AN_ADDRESS, TRIES_AT_A_NAME = 5, 50, 50


class TooManyTriesError(Exception):
    pass


def check_password(database: Database, name: str, password: str, address: str) -> str | None:
    """The account, if the password is its own."""
    name = storable(tidy_name(name))
    attempt = {"name": digest(name.casefold()), "address": address, "window": WINDOW}
    # A try is counted before it is checked, so that many at once get no further than many in a row.
    with database.connection() as transaction:
        transaction.execute(SQL["take_turn"], attempt)
        [(at_both, from_address, at_name)] = transaction.execute(SQL["count_tries"], attempt)
        if (
            at_both >= TRIES_AT_A_NAME_FROM_AN_ADDRESS
            or from_address >= TRIES_FROM_AN_ADDRESS
            or at_name >= TRIES_AT_A_NAME
        ):
            raise TooManyTriesError
        transaction.execute(SQL["note_try"], attempt)
        account, password_hash = transaction.execute(SQL["password"], [name]).fetchone() or (None, None)
    if not matches(password, password_hash):
        return None
    with database.connection() as transaction:
        transaction.execute(SQL["forgive"], attempt)
    return str(account)


def begin(transaction: Connection, account: str, life: timedelta) -> str:
    secret = new_secret()
    transaction.execute(SQL["begin"], [digest(secret), account, life])
    return secret


def end(transaction: Connection, secret: str) -> None:
    transaction.execute(SQL["end"], [digest(secret)])


def holder(connection: Connection, secret: str) -> tuple[str, Role] | None:
    return connection.execute(SQL["holder"], [digest(secret)]).fetchone()
