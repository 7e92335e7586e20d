"""Connections to Postgres."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import psycopg
from psycopg import Connection
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from psycopg_pool import ConnectionPool

from deploy import embedded
from schemas.errors import UsageError
from schemas.settings import Settings
from stream.store.migrate import migrate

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
        try:
            url = make_conninfo("", **_PATIENCE | conninfo_to_dict(url))
        except psycopg.ProgrammingError:  # Its message quotes the URL, password and all.
            raise UsageError("database_url is not of the form postgresql://user:password@host/name") from None
        with psycopg.connect(url, autocommit=True) as connection:
            migrate(connection)
        yield url


@contextmanager
def open_database(settings: Settings, name: str = "mediawatch") -> Iterator[Database]:
    """A pool whose connections go by `name` in `pg_stat_activity`."""
    with (
        database_url(settings) as url,
        ConnectionPool(
            url,
            kwargs={"application_name": name},
            min_size=1,
            max_size=8,
            timeout=10,
            reconnect_timeout=10,
            configure=_configure,
            check=ConnectionPool.check_connection,
            num_workers=1,
        ) as pool,
    ):
        yield pool


def _configure(connection: Connection) -> None:
    # JIT compiling takes longer than these queries run. A plan made while tables were small must not be kept.
    connection.execute("SET timezone = 'UTC'; SET jit = off; SET plan_cache_mode = force_custom_plan")
    connection.commit()
