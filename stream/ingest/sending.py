"""Accept items. Once this has returned, nothing can lose them."""

from collections.abc import Sequence

from psycopg import Connection

from stream.kafka.topics import FILE_LANES
from stream.outages import patiently
from stream.store import outbox
from stream.store.acceptance import accept, unanalysed
from stream.store.recording import record
from stream.system import System
from stream.workbench import Arrival


def send(system: System, arrivals: Sequence[Arrival]) -> None:
    def commit() -> None:
        with system.database.connection() as transaction:
            enqueue(transaction, arrivals)
        outbox.relay(system.database, system.producer)

    patiently(commit)


def enqueue(transaction: Connection, arrivals: Sequence[Arrival]) -> None:
    """Record each item with its message in the outbox. One that is already analysed is not sent again."""
    items = [arrival.item for arrival in arrivals if not arrival.rejection]
    accept(transaction, items)
    letters = [
        outbox.Letter(FILE_LANES[item.kind].name, "/".join(map(str, item.key)), item.message)
        for item in unanalysed(transaction, items)
        if item.message
    ]
    outbox.put(transaction, letters)
    if rejected := [(arrival.item, arrival.rejection) for arrival in arrivals if arrival.rejection]:
        record(transaction, rejected)
