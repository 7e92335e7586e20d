"""What all processes on one database share: the key behind item ids, and the media store."""

from functools import partial
from pathlib import Path
from uuid import UUID, uuid4

from psycopg import Connection

from schemas.settings import Settings
from stream.audit.disk import require_room
from stream.items import Identifier, home_key
from stream.store.media import MediaStore, Reserve, SharedShelf
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def join_installation(
    transaction: Connection, settings: Settings, reserve: Reserve = lambda media: None
) -> tuple[Identifier, SharedShelf]:
    """The first process to come founds it."""
    if not transaction.execute(SQL["read"]).fetchall():
        transaction.execute(SQL["found"], [home_key(settings.home), _claim_store(settings)])
    [(key, store_id)] = transaction.execute(SQL["read"]).fetchall()
    return Identifier(key), _open_store(settings, store_id, reserve)


def media_folder(settings: Settings) -> Path:
    return settings.media or settings.home / "media"


def _claim_store(settings: Settings) -> UUID:
    if not settings.bucket:
        return MediaStore.claim(media_folder(settings), uuid4())
    from stream.store.bucket import BucketStore

    return BucketStore.claim(settings.bucket, uuid4())


def _open_store(settings: Settings, store_id: UUID, reserve: Reserve) -> SharedShelf:
    room = partial(require_room, settings)
    if not settings.bucket:
        return MediaStore(media_folder(settings), store_id, room, reserve)
    from stream.store.bucket import BucketStore

    return BucketStore(settings.bucket, settings.home / "copies", store_id, room, reserve)
