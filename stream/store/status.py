"""How each feed is doing, and its books: received = scored + rejected + pending."""

from datetime import datetime
from uuid import UUID

from psycopg import Connection
from psycopg.rows import class_row

from schemas.settings import Settings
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


class FeedHealth(Frozen):
    feed: str
    status: str
    heard_at: datetime | None
    silent_since: datetime | None
    error: str | None
    paused: str | None


def feed_health(connection: Connection, settings: Settings) -> list[FeedHealth]:
    """Of the feeds that the settings say to watch."""
    watched = [name for name, feed in settings.feeds.items() if feed.source]
    return (
        connection.cursor(row_factory=class_row(FeedHealth)).execute(SQL["feed_health"], [watched]).fetchall()
    )


def fold_tallies(transaction: Connection) -> None:
    transaction.execute(SQL["fold_tallies"])


def feed_counts(connection: Connection) -> list[FeedCounts]:
    return connection.cursor(row_factory=class_row(FeedCounts)).execute(SQL["feed_counts"]).fetchall()
