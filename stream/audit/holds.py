"""Holds, which keep items from erasure and retention."""

from collections.abc import Iterable
from uuid import UUID

from psycopg import Connection

from schemas.errors import UsageError
from stream.audit.log import lock_log
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def hold_items(
    transaction: Connection, items: Iterable[UUID], *, by: str, reason: str | None, feeds: Iterable[str] = ()
) -> int:
    """A hold on a feed covers its future items too. Returns how many were placed."""
    return _append(transaction, "hold", items, feeds, by, reason)


def release_items(
    transaction: Connection,
    items: Iterable[UUID],
    *,
    by: str,
    reason: str | None = None,
    feeds: Iterable[str] = (),
) -> int:
    """End every hold that names one of these. Returns how many there were."""
    return _append(transaction, "release", items, feeds, by, reason)


def held_among(connection: Connection, items: Iterable[UUID]) -> set[UUID]:
    return {item for (item,) in connection.execute(SQL["held_among"], [list(items)])}


def _append(
    transaction: Connection,
    query: str,
    items: Iterable[UUID],
    feeds: Iterable[str],
    by: str,
    reason: str | None,
) -> int:
    lock_log(transaction)  # so that no erasure is half done
    asked = {"items": list(items), "feeds": list(feeds), "by": by, "reason": reason}
    return transaction.execute(SQL[query], asked).rowcount


def require_known(connection: Connection, items: Iterable[UUID]) -> None:
    if unknown := connection.execute(SQL["unknown_items"], [list(items)]).fetchone():
        raise UsageError(f"there is no item {unknown[0]}, so nothing was done; audit.items lists them")
