"""Everything that a sender or an agent is connected to."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from typing import Literal

from deploy import embedded
from schemas.settings import Settings
from stream.items import Identifier
from stream.kafka.broker import Access, open_broker
from stream.kafka.producer import Producer
from stream.kafka.topics import create_topics
from stream.store.database import Database, open_database
from stream.store.installation import join_installation
from stream.store.media import MediaStore


@dataclass(frozen=True)
class System:
    settings: Settings
    database: Database
    broker: Access
    producer: Producer
    identifier: Identifier
    media: MediaStore


@contextmanager
def open_system(settings: Settings, name: str = "mediawatch") -> Iterator[System]:
    """Connect, starting whichever embedded services are not running."""
    with (
        _embedded_services(settings),
        open_database(settings, name) as database,
        open_broker(settings) as broker,
    ):
        create_topics(broker, settings)
        with database.connection() as transaction:
            identifier, media = join_installation(transaction, settings)
        with closing(Producer(broker, settings.topic_prefix)) as producer:
            yield System(settings, database, broker, producer, identifier, media)


def _embedded_services(settings: Settings) -> AbstractContextManager[None]:
    outside: dict[Literal["postgres", "kafka"], object] = {
        "kafka": settings.kafka,
        "postgres": settings.database_url,
    }
    return embedded.start(settings.home, *(name for name, address in outside.items() if not address))
