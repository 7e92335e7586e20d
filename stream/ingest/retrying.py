"""Run items again, for `retry` and `rescore`. Each gains an attempt, and the earlier ones stay on record."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from uuid import UUID

from psycopg import Connection

from schemas.errors import UnreadableError
from schemas.messages import Message, Segment, Stored, media_of, parse
from schemas.values import Kind
from stream.agents import run_agent
from stream.ingest.sending import BATCH, in_batches, send
from stream.outages import patiently
from stream.store.presence import running_agents
from stream.store.queries import queries_beside
from stream.supervisor import Supervisor
from stream.system import System
from stream.workbench import Arrival

SQL = queries_beside(__file__)

POLL_SECONDS = 0.3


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


def wait_for(system: System, rerun: Rerun, show: Callable[[int, int], None] = lambda *_: None) -> int:
    """How many ended as rejected. Agents that nobody else runs are run meanwhile."""
    with closing(Supervisor(most_failures=3)) as supervisor:
        return wait_with(supervisor, system, rerun, show)


def wait_with(
    supervisor: Supervisor, system: System, rerun: Rerun, show: Callable[[int, int], None] = lambda *_: None
) -> int:
    """As `wait_for`, but the agents that it starts stay with the supervisor."""
    waiting, rejected = dict(rerun.attempts), 0

    def look() -> list[tuple[UUID, bool]]:
        window = dict(islice(waiting.items(), BATCH))
        with system.database.connection() as connection:
            for kind in rerun.kinds - running_agents(connection):
                supervisor.add(f"{kind} agent", partial(run_agent, system.settings, kind))
            return connection.execute(SQL["ended"], [[*window], [*window.values()]]).fetchall()

    while waiting:
        ended = patiently(look)
        for item, is_rejected in ended:
            del waiting[item]
            rejected += is_rejected
        show(len(rerun.attempts) - len(waiting), len(rerun.attempts))
        supervisor.tend()
        time.sleep(0 if len(ended) == BATCH else POLL_SECONDS)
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


def _pieces(message: Message) -> Iterator[Message]:
    """The record keeps the message of only one of a video's pieces."""
    if isinstance(message, Segment) and (piece := message.piece):
        for number in range(piece.total):
            yield message.model_copy(update={"piece": piece.model_copy(update={"number": number})})
    else:
        yield message
