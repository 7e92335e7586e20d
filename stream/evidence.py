"""Show a recorded page, picture or frame. The box is computed when asked for, and never stored."""

from dataclasses import dataclass
from functools import partial
from uuid import UUID

from psycopg import Connection
from psycopg.rows import class_row

from schemas.errors import UnreadableError, UsageError
from schemas.messages import Stored
from schemas.models import ModelSettings
from stream.store.media import Shelf
from stream.store.queries import queries_beside
from workers.analysis.analyst import Analyst
from workers.analysis.decoding import decode_each
from workers.analysis.evidence import View, as_jpeg
from workers.analysis.jobs import Rejection

SQL = queries_beside(__file__)


@dataclass(frozen=True)
class Sight:
    """One picture of an item."""

    sha256: str | None
    page: int
    second: int | None
    flagged: bool
    """Whether smoking was flagged in it."""


def sight_of(connection: Connection, item: UUID, place: int | None = None) -> Sight:
    """`place` is a video's second or a post's picture, from 0. Unset, the one likeliest to show smoking."""
    cursor = connection.cursor(row_factory=class_row(Sight))
    if sight := cursor.execute(SQL["sight"], {"item": item, "place": place}).fetchone():
        return sight
    raise UsageError(f"there is no item {item}")


def sight_of_incident(connection: Connection, incident: int) -> Sight:
    if evidence := connection.execute(SQL["incident"], [incident]).fetchone():
        return sight_of(connection, *evidence)
    raise UsageError(f"there is no incident {incident}")


def picture_of(
    sight: Sight,
    shelf: Shelf,
    analyst: Analyst,
    models: ModelSettings,
    *,
    side: int = 1600,
    boxed: bool = False,
) -> bytes:
    """A JPEG. Raises UnreadableError if there is none to show."""
    if sight.sha256 is None:
        raise UnreadableError("this item has no such picture, or erasure or retention has deleted it")
    view = View(shelf.path(Stored(sha256=sight.sha256)), sight.page, sight.second, side, boxed)
    [jpeg] = analyst.each(partial(decode_each, partial(as_jpeg, models)), [view])
    if isinstance(jpeg, Rejection):
        raise UnreadableError(jpeg.reason)
    return jpeg
