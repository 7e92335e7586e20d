"""Run items again, for `retry` and `rescore`. Each gains an attempt, and the earlier ones stay on record."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from uuid import UUID

from psycopg import Connection

from schemas.errors import UnreadableError
from schemas.messages import Message, Segment, Stored, media_of, parse
from schemas.values import Kind
from stream.ingest.sending import BATCH, in_batches, send
from stream.ingest.staffing import Staff
from stream.outages import patiently
from stream.store.queries import queries_beside
from stream.system import System
from stream.workbench import Arrival

SQL = queries_beside(__file__)


@dataclass
class Rerun:
    attempts: dict[UUID, int] = field(default_factory=dict)
    """The attempt that each item is now on."""
    kinds: set[Kind] = field(default_factory=set)
    skipped: int = 0
    """Those that were erased, whose files are gone, or that were never readable enough to be kept."""


def rejected_items(connection: Connection, feed: str | None = None) -> list[UUID]:
    return [item for item, _ in connection.execute(SQL["rejected"], {"feed": feed})]


def pending_items(connection: Connection, feed: str | None = None) -> list[UUID]:
    return [item for item, _ in connection.execute(SQL["pending"], {"feed": feed})]


def run_again(system: System, items: Iterable[UUID]) -> Rerun:
    """Send them behind all new work. Until an attempt has ended, repeating the call adds no other."""
    rerun, remaining = Rerun(), iter(dict.fromkeys(items))
    while asked := list(islice(remaining, BATCH)):
        messages = [
            each for each in patiently(partial(_messages, system, asked)) if _is_at_hand(system, each)
        ]
        arrivals = [Arrival(system.identifier.item(part)) for each in messages for part in _pieces(each)]
        for batch in in_batches(arrivals):
            send(system, batch)
        rerun.attempts |= {arrival.item.id: arrival.item.attempt for arrival in arrivals}
        rerun.kinds |= {message.kind for message in messages}
        rerun.skipped += len(asked) - len(messages)
    return rerun


def wait_for(staff: Staff, rerun: Rerun, show: Callable[[int, int], None] = lambda *_: None) -> int:
    """How many ended as rejected."""
    waiting, rejected = dict(rerun.attempts), 0

    def look() -> list[tuple[UUID, bool]]:
        window = dict(islice(waiting.items(), BATCH))
        with staff.system.database.connection() as connection:
            return connection.execute(SQL["ended"], [[*window], [*window.values()]]).fetchall()

    while waiting:
        ended = patiently(look)
        for item, is_rejected in ended:
            del waiting[item]
            rejected += is_rejected
        show(len(rerun.attempts) - len(waiting), len(rerun.attempts))
        if waiting and len(ended) < BATCH:
            staff.await_work(rerun.kinds)
    return rejected


def _messages(system: System, items: Sequence[UUID]) -> list[Message]:
    with system.database.connection() as connection:
        return [
            parse(json.loads(value)["kind"], value.encode()).model_copy(update={"attempt": attempt})
            for value, attempt in connection.execute(SQL["messages"], [items])
        ]


def _is_at_hand(system: System, message: Message) -> bool:
    """Without its file, another attempt could only turn a scored item into a rejected one."""
    try:
        for media in media_of(message):
            if isinstance(media, Stored):
                system.media.open(media).close()
    except UnreadableError:
        return False
    return True


def _pieces(message: Message) -> Iterable[Message]:
    """The record keeps the message of only one of a video's pieces."""
    if isinstance(message, Segment) and message.piece:
        return message.in_pieces(message.piece.duration_s)
    return [message]
