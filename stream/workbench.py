"""From messages to outcomes. Senders, agents and `analyze` all work here, so their results agree."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from schemas.errors import UnreadableError
from schemas.messages import Inline, Message, media_of
from schemas.settings import Settings
from schemas.values import Kind
from stream.items import Identifier, Item
from stream.store.media import Shelf
from workers.analysis.analyst import Analyst
from workers.analysis.jobs import Job, Outcome, Rejection
from workers.analysis.splitting import is_whole, portions


@dataclass(frozen=True)
class Arrival:
    """A bounded amount of work, or an item that is rejected at the door."""

    item: Item
    rejection: Rejection | None = None


@dataclass(frozen=True)
class Workbench:
    settings: Settings
    identifier: Identifier
    shelf: Shelf
    analyst: Analyst

    def take_apart(self, message: Message) -> list[Arrival]:
        """A whole file becomes its pages or pieces. Any other message stays as it is."""
        if not is_whole(message):
            return [Arrival(self.identifier.item(message))]
        job = self._job(message)
        parts = job if isinstance(job, Rejection) else self.analyst.split(job)
        if isinstance(parts, Rejection):
            return [Arrival(self.identifier.item(message), parts)]
        return [Arrival(self.identifier.item(part)) for part in parts]

    def analyse(self, arrivals: Iterable[Arrival]) -> Iterator[list[tuple[Item, Outcome]]]:
        """The outcomes in order, a portion at a time."""
        for portion in portions(arrivals, lambda arrival: arrival.item.message):
            yield list(zip((arrival.item for arrival in portion), self._outcomes(portion), strict=True))

    def _outcomes(self, arrivals: Sequence[Arrival]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        batches: dict[Kind, dict[int, Job[Message]]] = defaultdict(dict)
        for place, arrival in enumerate(arrivals):
            job = arrival.rejection or self._job(arrival.item.message)
            if isinstance(job, Rejection):
                outcomes[place] = job
            else:
                batches[job.message.kind][place] = job
        for batch in batches.values():
            outcomes.update(zip(batch, self.analyst.analyse(list(batch.values())), strict=True))
        return [outcomes[place] for place in range(len(arrivals))]

    def _job(self, message: Message | None) -> Job[Message] | Rejection:
        assert message, "an item with no message arrives rejected"
        try:
            sources = tuple(
                m.data if isinstance(m, Inline) else self.shelf.path(m) for m in media_of(message)
            )
        except UnreadableError as error:
            return Rejection(str(error))
        return Job(message, sources, self.settings.feed(message.feed).ocr)
