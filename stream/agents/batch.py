"""What an agent does with a batch. Every step is safe to repeat."""

import hashlib
import io
import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain
from typing import TypeVar

from psycopg import Connection

from schemas.errors import UnreadableError
from schemas.messages import Inline, Message, Origin, media_of, parse
from stream.agents.loop import Delivery
from stream.alerts.flags import raise_alerts
from stream.ingest.sending import admitted, enqueue, in_batches
from stream.kafka.topics import Lane
from stream.learning.live import live_models
from stream.outages import patiently
from stream.panel import catalogue
from stream.panel.advancing import Panel
from stream.search.saved import saved_searches
from stream.store import outbox
from stream.store.acceptance import unanalysed
from stream.store.recording import record
from stream.system import System
from stream.workbench import Arrival, Workbench
from workers.analysis.jobs import Rejection
from workers.analysis.searches import Search

Answer = TypeVar("Answer")


@dataclass(frozen=True)
class BatchHandler:
    system: System
    bench: Workbench
    lane: Lane

    def __call__(self, deliveries: Sequence[Delivery]) -> None:
        opened = list(map(self._open, deliveries))
        if self.lane.kind == "webcam":
            self._handle_samples([arrival for (arrival,) in opened])
        else:
            self._handle_media(opened)

    def _handle_media(self, opened: Sequence[Sequence[Arrival]]) -> None:
        arrivals = patiently(partial(admitted, self.system, list(chain(*opened))), seconds=None)
        # A whole magazine or film goes back in parts, for all agents to share.
        shared = {arrival.item.key for parts in opened if len(parts) > 1 for arrival in parts}
        for batch in in_batches(arrival for arrival in arrivals if arrival.item.key in shared):
            self._commit(partial(enqueue, arrivals=batch))
        own = [arrival for arrival in arrivals if arrival.item.key not in shared]
        bench, new = self._commit(lambda transaction: (self._prepared(transaction), _new(transaction, own)))
        for answers in bench.analyse(new):
            self._commit(partial(record, answers=answers))
        self._commit(partial(raise_alerts, settings=self.system.settings))
        self._relay()

    def _prepared(self, transaction: Connection) -> Workbench:
        """Asking before each batch is how a promotion or a saved search reaches every agent."""
        if catalogue.is_in_use(transaction):
            self.bench.analyst.lower_priority()  # Viewers are waiting, and files are not.
        searches = [
            Search(each.name, each.sought.words, each.sought.vector, each.threshold)
            for each in saved_searches(transaction)
            if each.live
        ]
        return replace(self.bench, models=live_models(transaction, self.system.settings), searches=searches)

    def _handle_samples(self, arrivals: Sequence[Arrival]) -> None:
        allowed = self._commit(lambda connection: self._panel.admit(connection, _new(connection, arrivals)))
        for answers in self.bench.analyse(allowed):
            if self._commit(partial(self._panel.record, answers=answers)):
                self._relay()

    @cached_property
    def _panel(self) -> Panel:
        return Panel(self.system.settings.panel)

    def _relay(self) -> None:
        patiently(lambda: outbox.relay(self.system.database, self.system.producer), seconds=None)

    def _open(self, delivery: Delivery) -> list[Arrival]:
        try:
            message = parse(self.lane.kind, delivery.value)
        except UnreadableError as error:
            digest = hashlib.sha256(delivery.value).hexdigest()
            item = self.system.identifier.unreadable(self.lane.kind, _origin_of_invalid(delivery), digest)
            return [Arrival(item, Rejection(str(error)))]
        if any(isinstance(media, Inline) for media in media_of(message)):
            message = patiently(partial(self._with_media_stored, message), seconds=None)
        return self.bench.take_apart(message)

    def _with_media_stored(self, message: Message) -> Message:
        """Inline media is evidence too, and the parts of a file should not each carry it."""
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


def _new(connection: Connection, arrivals: Sequence[Arrival]) -> list[Arrival]:
    """Those that are not on record. Of a message that came twice, the first counts."""
    first = {arrival.item.key: arrival for arrival in reversed(arrivals)}
    return [first[item.key] for item in unanalysed(connection, [arrival.item for arrival in arrivals])]


def _origin_of_invalid(delivery: Delivery) -> Origin:
    """Count it against its feed, if that much can be read."""
    with suppress(ValueError, RecursionError, TypeError, KeyError):
        return Origin(feed=json.loads(delivery.value)["feed"], source=delivery.place)
    return Origin(feed="unknown", source=delivery.place)
