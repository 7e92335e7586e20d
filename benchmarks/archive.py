"""A large archive of generated records, made in SQL. Its items have no files."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, NamedTuple

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo
from psycopg.errors import DuplicateDatabase
from pydantic import SecretStr

from deploy import embedded
from schemas.settings import Settings
from stream.audit.sealing import seal
from stream.store.archive import Archive
from stream.store.database import become_owner
from stream.store.queries import queries_beside
from stream.system import open_archive

SQL = queries_beside(__file__)

SINCE = datetime(2026, 1, 1, tzinfo=UTC)
QUARTER_S = 90 * 86_400
_AT_ONCE = 2_000


class Feed(NamedTuple):
    name: str
    kind: Literal["segment", "post", "scan"]
    items: int
    step_s: float
    """From one item to the next, and so a segment's length."""
    since: datetime = SINCE


@contextmanager
def archive_in(home: Path) -> Iterator[Archive]:
    """It is made if it is missing, and stays until it is dropped."""
    with _server(home) as (url, connection):
        with suppress(DuplicateDatabase):
            connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(_database(home))))
        settings = Settings(home=home, database_url=SecretStr(make_conninfo(url, dbname=_database(home))))
        with open_archive(settings) as archive:
            yield archive


def drop_archive(home: Path) -> None:
    with _server(home) as (_, connection):
        connection.execute(sql.SQL("DROP DATABASE IF EXISTS {}").format(sql.Identifier(_database(home))))


@contextmanager
def scratch_archive() -> Iterator[Archive]:
    """An empty archive that is gone afterwards."""
    with TemporaryDirectory() as home:
        try:
            with archive_in(Path(home)) as archive:
                yield archive
        finally:
            drop_archive(Path(home))


def generate(archive: Archive, feeds: Iterable[Feed], *, logged: bool = False) -> None:
    """With `logged`, the rows enter the log. It unbolts some tables, so the archive must be a benchmark's."""
    _as_owner(archive, SQL["before"])
    for feed in feeds:
        _fill(archive, feed, logged)
    if logged:
        seal(archive)
    _as_owner(archive, SQL["after"])


def _fill(archive: Archive, feed: Feed, logged: bool) -> None:
    for first in range(0, feed.items, _AT_ONCE):
        last = min(feed.items, first + _AT_ONCE) - 1
        known = feed._asdict() | {"first": first, "last": last}
        with archive.database.connection() as transaction:
            if not logged:
                become_owner(transaction)
            transaction.execute(SQL["models"])
            known["items"] = [item for (item,) in transaction.execute(SQL["items"], known)]
            known["analyses"] = [analysis for (analysis,) in transaction.execute(SQL["analyses"], known)]
            for query in ("contents", feed.kind, "texts", "outcomes", "incidents"):
                transaction.execute(SQL[query], known)
        if first == 0:
            _as_owner(archive, "ANALYZE")


def _as_owner(archive: Archive, statements: str) -> None:
    with archive.database.connection() as transaction:
        become_owner(transaction)
        transaction.execute(statements)


@contextmanager
def _server(home: Path) -> Iterator[tuple[str, psycopg.Connection]]:
    """MEDIAWATCH_TEST_HOME lends a running one."""
    server = Path(os.environ.get("MEDIAWATCH_TEST_HOME") or home)
    with embedded.postgres(server) as url, psycopg.connect(url, autocommit=True) as connection:
        yield url, connection


def _database(home: Path) -> str:
    return f"benchmark_{home.name}"
