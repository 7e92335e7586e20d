"""The books of each feed: received = scored + rejected + pending."""

from datetime import datetime
from uuid import UUID

from psycopg import Connection
from psycopg.rows import class_row

from schemas.values import Frozen
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


class FeedCounts(Frozen):
    feed: str
    received: int
    scored: int
    rejected: int
    pending: int
    last_received_at: datetime
    oldest_pending: UUID | None
    oldest_pending_source: str | None
    oldest_pending_since: datetime | None


def feed_counts(connection: Connection) -> list[FeedCounts]:
    return connection.cursor(row_factory=class_row(FeedCounts)).execute(SQL["feed_counts"]).fetchall()
