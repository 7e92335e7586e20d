"""Accept items. Once this has returned, nothing can lose them."""

from collections.abc import Iterable, Iterator, Sequence

from psycopg import Connection

from schemas.messages import Post, Segment
from stream.audit.disk import require_room
from stream.audit.sweeping import turn_away
from stream.items import Item
from stream.kafka.topics import Urgency, lane_of
from stream.outages import patiently
from stream.store import outbox
from stream.store.acceptance import accept, unanalysed
from stream.store.recording import record
from stream.system import System
from stream.workbench import Arrival
from workers.analysis.jobs import Rejection

BATCH = 500
LONGEST_LIVE_TEXT = 20_000
ERASED = Rejection("it was erased, and is not taken again")


def send(system: System, arrivals: Sequence[Arrival]) -> list[Arrival]:
    require_room(system.settings)
    settled = patiently(lambda: commit(system, arrivals))
    patiently(lambda: outbox.relay(system.database, system.producer))
    return settled


def commit(system: System, arrivals: Sequence[Arrival]) -> list[Arrival]:
    """Make the items durable, for whoever relays the outbox next. Returns them, the erased as rejected."""
    wanted = admitted(system, arrivals)
    with system.database.connection() as transaction:
        enqueue(transaction, wanted)
    taken = {arrival.item.id for arrival in wanted}
    return [each if each.item.id in taken else Arrival(each.item, ERASED) for each in arrivals]


def admitted(system: System, arrivals: Sequence[Arrival]) -> list[Arrival]:
    """What was erased stays so when it is sent again."""
    erased = turn_away(system, [arrival.item for arrival in arrivals]) if arrivals else set()
    return [arrival for arrival in arrivals if arrival.item.id not in erased]


def enqueue(transaction: Connection, arrivals: Sequence[Arrival], *, is_live: bool = False) -> None:
    """Record each item with its message in the outbox. One that is already analysed is not sent again."""
    items = [arrival.item for arrival in arrivals if not arrival.rejection]
    accept(transaction, items)
    letters = [
        outbox.Letter(
            lane_of(item.kind, _urgency(item, is_live)).name, "/".join(map(str, item.key)), item.message
        )
        for item in unanalysed(transaction, items)
        if item.message
    ]
    outbox.put(transaction, letters)
    if rejected := [(arrival.item, arrival.rejection) for arrival in arrivals if arrival.rejection]:
        record(transaction, rejected)


def in_batches(arrivals: Iterable[Arrival]) -> Iterator[list[Arrival]]:
    """A video's pieces stay together."""
    batch: list[Arrival] = []
    for arrival in arrivals:
        batch.append(arrival)
        if len(batch) >= BATCH and arrival.item.is_last_piece:
            yield batch
            batch = []
    if batch:
        yield batch


def _urgency(item: Item, is_live: bool) -> Urgency:
    if item.attempt > 1:
        return Urgency.AGAIN
    # A film attached to a post, or a post as long as a book, must not hold up the live feeds.
    is_attachment = isinstance(item.message, Segment) and item.message.post
    is_long = isinstance(item.message, Post) and len(item.message.text) > LONGEST_LIVE_TEXT
    return Urgency.LIVE if is_live and not (is_attachment or is_long) else Urgency.FILES
