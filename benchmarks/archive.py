"""A large archive of generated records, made in SQL. Its items have no files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from uuid import uuid4

import psycopg
from psycopg import sql
from psycopg.conninfo import make_conninfo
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
SEGMENT_S = 60
_AT_ONCE = 2_000


@contextmanager
def scratch_archive() -> Iterator[Archive]:
    """An empty archive that is gone afterwards. MEDIAWATCH_TEST_HOME lends it a running server."""
    with TemporaryDirectory() as home:
        server = Path(os.environ.get("MEDIAWATCH_TEST_HOME") or home)
        with embedded.postgres(server) as url, psycopg.connect(url, autocommit=True) as connection:
            name = f"benchmark_{uuid4().hex}"
            connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
            settings = Settings(home=Path(home), database_url=SecretStr(make_conninfo(url, dbname=name)))
            try:
                with open_archive(settings) as archive:
                    yield archive
            finally:
                connection.execute(sql.SQL("DROP DATABASE {}").format(sql.Identifier(name)))


def generate(
    archive: Archive,
    detections: int = 10_000_000,
    *,
    posts: int = 0,
    pages: int = 0,
    segment_s: int = SEGMENT_S,
    logged: bool = False,
) -> None:
    """Seconds of video from SINCE on: up to a quarter for `tv-1`, then for `tv-2`, and so on.

    The feeds `social` and `magazines` spread their items over the same quarter.
    With `logged`, the rows enter the log. It unbolts some tables, so the archive must be a scratch one.
    """
    _as_owner(archive, SQL["before"])
    for channel, done in enumerate(range(0, detections, QUARTER_S), 1):
        segments = min(QUARTER_S, detections - done) // segment_s
        _fill(archive, f"tv-{channel}", "segment", segments, segment_s, logged)
    _fill(archive, "social", "post", posts, QUARTER_S / max(posts, 1), logged)
    _fill(archive, "magazines", "scan", pages, QUARTER_S / max(pages, 1), logged)
    if logged:
        seal(archive)
    _as_owner(archive, SQL["after"])


def _fill(
    archive: Archive,
    feed: str,
    kind: Literal["segment", "post", "scan"],
    count: int,
    step: float,
    logged: bool,
) -> None:
    for first in range(0, count, _AT_ONCE):
        last = min(count, first + _AT_ONCE) - 1
        known = {"feed": feed, "kind": kind, "first": first, "last": last, "since": SINCE, "step": step}
        with archive.database.connection() as transaction:
            if not logged:
                become_owner(transaction)
            transaction.execute(SQL["models"])
            known["items"] = [item for (item,) in transaction.execute(SQL["items"], known)]
            known["analyses"] = [analysis for (analysis,) in transaction.execute(SQL["analyses"], known)]
            for query in ("contents", kind, "texts", "outcomes", "incidents"):
                transaction.execute(SQL[query], known)
        if first == 0:
            _as_owner(archive, "ANALYZE")


def _as_owner(archive: Archive, statements: str) -> None:
    with archive.database.connection() as transaction:
        become_owner(transaction)
        transaction.execute(statements)
