"""The record and its media, without Kafka."""

from dataclasses import dataclass

from schemas.settings import Settings
from stream.items import Identifier
from stream.store.database import Database
from stream.store.media import SharedShelf
from stream.store.reservations import Reservations


@dataclass(frozen=True)
class Archive:
    settings: Settings
    database: Database
    identifier: Identifier
    media: SharedShelf
    reservations: Reservations
