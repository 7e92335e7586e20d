"""Whose each webcam item is, so that a withdrawal finds them all."""

from collections.abc import Sequence
from uuid import UUID

from psycopg import Connection

from schemas.messages import Webcam
from stream.items import Item
from stream.store.queries import as_rows, queries_beside

SQL = queries_beside(__file__)


def attribute(transaction: Connection, items: Sequence[tuple[Item, str]]) -> None:
    """Note the viewer of each accepted item."""
    transaction.execute(SQL["attribute"], as_rows(_row(item, viewer) for item, viewer in items))


def of_viewer(transaction: Connection, viewer: str) -> list[UUID]:
    return [item for (item,) in transaction.execute(SQL["of_viewer"], [viewer])]


def _row(item: Item, viewer: str) -> dict[str, object]:
    row: dict[str, object] = {"item": item.id, "viewer": viewer}
    if isinstance(message := item.message, Webcam):
        row["viewing"] = message.viewing
        row["message"] = None if message.frame else message.model_dump(exclude={"frame", "previous_frame"})
    return row
