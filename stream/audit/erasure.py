"""Remove what items say and show. Their scores stay, so counts hold and the log still verifies."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from psycopg import Connection

from stream.audit.entries import KEPT_DETAIL
from stream.audit.holds import held_among
from stream.audit.log import lock_log
from stream.store.database import become_owner
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


@dataclass(frozen=True)
class Erased:
    """Items that were erased before are in neither list."""

    items: list[UUID]
    held: list[UUID]


def erase_items(
    transaction: Connection,
    items: Iterable[UUID],
    *,
    by: str,
    reason: str | None = None,
    cause: Literal["request", "withdrawal", "retention"] = "request",
    scope: Literal["all", "media"] = "all",
) -> Erased:
    """The transaction is the owner's from here on. Once it has committed, `sweep_media` deletes the files."""
    become_owner(transaction)
    lock_log(transaction)
    claimed = [item for (item,) in transaction.execute(SQL["claim"], {"items": list(items), "scope": scope})]
    held = held_among(transaction, claimed)
    tombstones = {"by": by, "reason": reason, "cause": cause, "scope": scope}
    free = [item for item in claimed if item not in held]
    erased = [item for (item,) in transaction.execute(SQL["add_tombstones"], tombstones | {"items": free})]
    if scope == "all":
        transaction.execute(SQL["reject_pending"], {"items": erased})
        transaction.execute(SQL["remove_content"], {"items": erased, "kept": KEPT_DETAIL})
    return Erased(erased, sorted(held))


def items_by(connection: Connection, author: str, feed: str | None = None) -> list[UUID]:
    """Capitals and a leading @ make no difference, as they make none to the sites that posts come from."""
    return [item for (item,) in connection.execute(SQL["by_author"], {"author": author, "feed": feed})]
