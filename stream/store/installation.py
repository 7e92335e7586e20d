"""What all processes on one database share: the key behind item ids, and the media store."""

from pathlib import Path
from uuid import uuid4

from psycopg import Connection

from schemas.settings import Settings
from stream.items import Identifier, home_key
from stream.store.media import MediaStore
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def join_installation(transaction: Connection, settings: Settings) -> tuple[Identifier, MediaStore]:
    """The first process to come founds it."""
    folder = media_folder(settings)
    if not transaction.execute(SQL["read"]).fetchall():
        transaction.execute(SQL["found"], [home_key(settings.home), MediaStore.claim(folder, uuid4())])
    [(key, store_id)] = transaction.execute(SQL["read"]).fetchall()
    return Identifier(key), MediaStore(folder, store_id)


def media_folder(settings: Settings) -> Path:
    return settings.media or settings.home / "media"
