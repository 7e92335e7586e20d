"""Keep a file from being swept between its storing and the acceptance of its item."""

from collections.abc import Iterable
from threading import Lock
from uuid import UUID

from psycopg import Connection

from schemas.messages import Stored, media_of
from stream.items import Item
from stream.store.database import Database
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


class Reservations:
    """Those that this process has made and has not yet given to an item."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._open: dict[str, list[int]] = {}
        self._lock = Lock()

    def reserve(self, media: Stored) -> None:
        """It fails while Postgres is away, since an erasure could otherwise take the file once it is back."""
        with self._database.connection() as transaction:
            [(reservation,)] = transaction.execute(SQL["reserve"], {"sha256": media.sha256})
        with self._lock:
            self._open.setdefault(media.sha256, []).append(reservation)

    def assign(self, transaction: Connection, items: Iterable[Item]) -> None:
        """Each reservation then ends as soon as its item is on record."""
        assigned: dict[int, UUID] = {}
        with self._lock:
            for item in items:
                for media in media_of(item.message) if item.message else ():
                    if waiting := self._open.get(media.sha256):
                        assigned[waiting.pop()] = item.id
                        if not waiting:
                            del self._open[media.sha256]
        if assigned:
            transaction.execute(SQL["assign"], [[*assigned], [*assigned.values()]])
