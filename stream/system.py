"""Everything that a sender or an agent is connected to."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from typing import Literal

from deploy import embedded
from schemas.settings import Settings
from stream.audit.sealing import keeping_sealed
from stream.kafka.broker import Access, open_broker
from stream.kafka.producer import Producer
from stream.kafka.topics import create_topics
from stream.store.archive import Archive
from stream.store.database import open_database
from stream.store.installation import join_installation
from stream.store.reservations import Reservations


@dataclass(frozen=True)
class System(Archive):
    broker: Access
    producer: Producer


@contextmanager
def open_archive(settings: Settings, name: str = "mediawatch", unattended: bool = False) -> Iterator[Archive]:
    """Connect to the database alone, and keep the log sealed meanwhile."""
    with open_database(settings, name, unattended) as database:
        reservations = Reservations(database)
        with database.connection() as transaction:
            identifier, media = join_installation(transaction, settings, reservations.reserve)
        archive = Archive(settings, database, identifier, media, reservations)
        with keeping_sealed(archive):
            yield archive


@contextmanager
def open_system(settings: Settings, name: str = "mediawatch", unattended: bool = False) -> Iterator[System]:
    """Connect, starting whichever embedded services are not running."""
    with (
        _embedded_services(settings),
        open_archive(settings, name, unattended) as archive,
        open_broker(settings) as broker,
    ):
        create_topics(broker, settings)
        with closing(Producer(broker, settings.topic_prefix)) as producer:
            yield System(**vars(archive), broker=broker, producer=producer)


def _embedded_services(settings: Settings) -> AbstractContextManager[None]:
    outside: dict[Literal["postgres", "kafka"], object] = {
        "kafka": settings.kafka,
        "postgres": settings.database_url,
    }
    return embedded.start(settings.home, *(name for name, address in outside.items() if not address))
