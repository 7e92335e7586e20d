"""Record that items have arrived, and tell which still need work."""

from collections.abc import Sequence

from psycopg import Connection

from schemas.messages import Post, Segment, Webcam, media_of
from stream.items import Item
from stream.store.queries import as_rows, queries_beside

SQL = queries_beside(__file__)


def accept(transaction: Connection, items: Sequence[Item]) -> None:
    """Add the items that are new. For one that is known, nothing changes."""
    transaction.execute(SQL["accept"], as_rows(_row(item) for item in {i.id: i for i in items}.values()))


def unanalysed(transaction: Connection, items: Sequence[Item]) -> list[Item]:
    """Those whose piece is not on record for their attempt, each once."""
    unique = {item.key: item for item in items}
    keys = as_rows({"item": item, "attempt": attempt, "piece": piece} for item, attempt, piece in unique)
    analysed = set(transaction.execute(SQL["analysed"], keys))
    return [item for key, item in unique.items() if key not in analysed]


def _row(item: Item) -> dict[str, object]:
    message, origin = item.message, item.origin
    return {
        "item": item.id,
        "feed": origin.feed,
        "kind": item.kind,
        "part": item.part,
        "title": origin.title,
        "aired_at": origin.at,
        "duration_s": item.piece.duration_s if item.piece else None,
        "post": message.post if isinstance(message, Segment) else None,
        "source": origin.source,
        "source_id": origin.source_id,
        "author": message.author if isinstance(message, Post) else None,
        "meta": origin.meta,
        "media": [media.sha256 for media in media_of(message)] if message else [],
        "message": None if isinstance(message, Webcam) else message,
    }
