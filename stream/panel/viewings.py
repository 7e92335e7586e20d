"""A viewing as its viewer's page sees it: begin it, and send its frames, rating and end."""

from uuid import UUID

from psycopg import Connection
from psycopg.rows import class_row

from schemas.messages import Webcam
from schemas.values import Frozen
from schemas.viewings import Recommendation
from stream.kafka.topics import FILE_LANES
from stream.panel import catalogue, samples
from stream.store.acceptance import accept
from stream.store.queries import queries_beside
from stream.system import System
from workers.recommender.history import advert_mean

SQL = queries_beside(__file__)


class Showing(Frozen):
    viewing: UUID
    advert: str
    duration_s: float
    media_type: str
    switch: bool


def begin(transaction: Connection, viewer: str) -> Showing | None:
    """Show what the last switch recommended, or else what has been seen least. Hold their consent first."""
    if unwatched := transaction.execute(SQL["resume_unwatched"], [viewer]).fetchone():
        return own(transaction, viewer, unwatched[0])
    unseen = catalogue.unseen(transaction, viewer)
    [(last,)] = transaction.execute(SQL["last_recommendation"], [viewer]).fetchall() or [(None,)]
    recommended = [each.advert for each in Recommendation.model_validate(last).suggestions] if last else []
    advert = next((advert for advert in (*recommended, *unseen) if advert in unseen), None)
    if advert is None:
        return None
    [(rating_sum, count)] = transaction.execute(SQL["ratings_of_advert"], [advert])
    [(viewing,)] = transaction.execute(SQL["begin"], [viewer, advert, advert_mean(rating_sum, count)])
    return own(transaction, viewer, viewing)


def own(transaction: Connection, viewer: str, viewing: UUID) -> Showing | None:
    """None unless it is this viewer's. A withdrawal waits for this transaction."""
    return (
        transaction.cursor(row_factory=class_row(Showing)).execute(SQL["own"], [viewing, viewer]).fetchone()
    )


def receive(transaction: Connection, system: System, viewer: str, message: Webcam) -> None:
    """Put its item on the books, without its frames. Commit that, and then `send` it."""
    if message.frame:  # It need not wait for the disk: the agent books it too, and waits.
        transaction.execute(SQL["skip_flush"])
    item = system.identifier.item(message)
    accept(transaction, [item])
    samples.attribute(transaction, [(item, viewer)])


def send(system: System, message: Webcam) -> None:
    """Straight to Kafka: the outbox is a table, and no frame may touch one."""
    value = message.model_dump_json(exclude_none=True)
    system.producer.send([(FILE_LANES["webcam"].name, str(message.viewing), value)])
