"""Messages are committed with their cause and sent afterwards: at least once, and never for a rollback."""

from collections.abc import Sequence
from dataclasses import dataclass

from psycopg import Connection

from schemas.values import Frozen
from stream.kafka.producer import Producer
from stream.store.database import Database
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

AT_ONCE = 500


@dataclass(frozen=True)
class Letter:
    topic: str
    """Without the prefix."""
    key: str
    value: Frozen


def put(transaction: Connection, letters: Sequence[Letter]) -> None:
    if letters:
        topics, keys = [letter.topic for letter in letters], [letter.key for letter in letters]
        values = [letter.value.model_dump_json(exclude_none=True) for letter in letters]
        transaction.execute(SQL["put"], [topics, keys, values])


def relay(database: Database, producer: Producer) -> None:
    """Empty the outbox. A letter leaves it only in the transaction that saw Kafka acknowledge it."""
    while True:
        with database.connection() as transaction:
            letters = transaction.execute(SQL["take"], [AT_ONCE]).fetchall()
            producer.send(letters)
        if len(letters) < AT_ONCE:
            return
