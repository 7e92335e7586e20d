"""Connections to Postgres."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Literal
from urllib.parse import quote, urlencode

import psycopg
from pgvector.psycopg import register_vector
from psycopg import Connection, sql
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg_pool import ConnectionPool

from deploy import embedded
from schemas.errors import UsageError
from schemas.settings import Settings
from stream.store.migrate import migrate
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

Database = ConnectionPool[Connection]
"""`with database.connection() as transaction:` commits at the end of its block."""

# Without these, a server that vanishes holds a connection for hours. The URL may override them.
_PATIENCE = {"connect_timeout": "10", "keepalives_idle": "30", "tcp_user_timeout": "60000"}


@contextmanager
def database_url(settings: Settings) -> Iterator[str]:
    """The address of the migrated database, starting the embedded one if that is the one in use."""
    with ExitStack() as stack:
        if settings.database_url:
            url = settings.database_url.get_secret_value()
        else:
            url = stack.enter_context(embedded.postgres(settings.home))
        url = patient(url)
        with psycopg.connect(url, autocommit=True) as connection:
            migrate(connection)
        yield url


@contextmanager
def open_database(
    settings: Settings, name: str = "mediawatch", unattended: bool = False
) -> Iterator[Database]:
    """A pool that acts as the agents' role. Its connections go by `name` in `pg_stat_activity`.

    Postgres ends a transaction that an `unattended` process leaves idle, so a frozen one holds up no other.
    """
    with (
        database_url(settings) as url,
        ConnectionPool(
            url,
            kwargs={"application_name": name},
            min_size=1,
            max_size=8,
            timeout=10,
            reconnect_timeout=10,
            configure=partial(_configure, unattended=unattended),
            check=ConnectionPool.check_connection,
            num_workers=1,
        ) as pool,
    ):
        yield pool


@contextmanager
def one_snapshot(database: Database, name: str | None = None) -> Iterator[Connection]:
    """A transaction whose queries all see the same moment: now, or that of the snapshot with this name.

    It only reads, so it holds up nobody and may take as long as it needs.
    """
    with database.connection() as transaction:
        transaction.execute(SQL["one_snapshot"])
        if name:
            transaction.execute(sql.SQL("SET TRANSACTION SNAPSHOT {}").format(name))
        transaction.execute(SQL["lift_limits"])
        yield transaction


def name_snapshot(snapshot: Connection) -> str:
    [(name,)] = snapshot.execute(SQL["name_snapshot"])
    return str(name)


def become_owner(transaction: Connection) -> None:
    """Leave the agents' role until the transaction ends."""
    transaction.execute(SQL["become_owner"])
    if transaction.execute(SQL["is_owner"]).fetchone() != (True,):
        raise UsageError("only the database's owner may do this; set database_url to the owner's login")


def login_url(url: str, purpose: Literal["agent", "auditor"]) -> str:
    """The same database under that role's own login, from which there is no way back to the owner's."""
    with psycopg.connect(url) as connection:
        [(role, password)] = connection.execute(SQL["login"], [purpose]).fetchall()
        server = connection.info
        host, port, name = server.host, server.port, server.dbname
    if password is None:
        raise UsageError(f"an administrator made the role {role}; put its URL in audit.auditor_url")
    tls = {key: value for key, value in conninfo_to_dict(url).items() if key in ("sslmode", "sslrootcert")}
    host = f"[{host}]" if ":" in host else quote(host, safe="")
    address = f"postgresql://{quote(role, safe='')}:{password}@{host}:{port}/{quote(name, safe='')}"
    return f"{address}?{urlencode(tls, quote_via=quote)}" if tls else address


def patient(url: str) -> str:
    try:
        return make_conninfo("", **_PATIENCE | conninfo_to_dict(url))
    except psycopg.ProgrammingError:  # Its message quotes the URL, password and all.
        raise UsageError("a database URL is not of the form postgresql://user:password@host/name") from None


def _configure(connection: Connection, unattended: bool) -> None:
    connection.execute(SQL["configure"])
    register_vector(connection)
    if unattended:
        connection.execute(SQL["limit_idling"])
    connection.commit()
