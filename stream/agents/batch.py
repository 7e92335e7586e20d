"""What an agent does with a batch. Every step is safe to repeat."""

import hashlib
import io
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from psycopg import Connection

from schemas.errors import UnreadableError
from schemas.messages import Inline, Message, Origin, media_of, parse
from stream.agents.loop import Delivery
from stream.ingest.sending import enqueue
from stream.kafka.topics import Lane
from stream.outages import patiently
from stream.store import outbox
from stream.store.acceptance import unanalysed
from stream.store.recording import record
from stream.system import System
from stream.workbench import Arrival, Workbench
from workers.analysis.jobs import Rejection

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class BatchHandler:
    system: System
    bench: Workbench
    lane: Lane

    def __call__(self, deliveries: Sequence[Delivery]) -> None:
        arrivals = {}
        for parts in map(self._open, deliveries):
            if len(parts) == 1:
                arrivals[parts[0].item.key] = parts[0]
            else:  # A whole magazine or film goes back in parts, for all agents to share.
                self._commit(partial(enqueue, arrivals=parts))
        new = self._commit(partial(unanalysed, items=[arrival.item for arrival in arrivals.values()]))
        for answers in self.bench.analyse(arrivals[item.key] for item in new):
            self._commit(partial(record, answers=answers))
        patiently(lambda: outbox.relay(self.system.database, self.system.producer), seconds=None)

    def _open(self, delivery: Delivery) -> list[Arrival]:
        try:
            message = parse(self.lane.kind, delivery.value)
        except UnreadableError as error:
            digest = hashlib.sha256(delivery.value).hexdigest()
            item = self.system.identifier.unreadable(self.lane.kind, _origin_of_invalid(delivery), digest)
            return [Arrival(item, Rejection(str(error)))]
        return self.bench.take_apart(self._with_media_stored(message))

    def _with_media_stored(self, message: Message) -> Message:
        """Inline media is evidence too, and the parts of a file should not each carry it."""
        if not any(isinstance(media, Inline) for media in media_of(message)):
            return message
        stored = tuple(
            self.system.media.copy(io.BytesIO(media.data)) if isinstance(media, Inline) else media
            for media in media_of(message)
        )
        return message.model_copy(
            update={"pictures": stored} if message.kind == "post" else {"media": stored[0]}
        )

    def _commit(self, step: Callable[[Connection], Answer]) -> Answer:
        def transact() -> Answer:
            with self.system.database.connection() as transaction:
                return step(transaction)

        return patiently(transact, seconds=None)


def _origin_of_invalid(delivery: Delivery) -> Origin:
    """Count it against its feed, if that much can be read."""
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        return Origin(feed=json.loads(delivery.value)["feed"], source=delivery.place)
    return Origin(feed="unknown", source=delivery.place)
