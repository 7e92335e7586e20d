"""From messages to outcomes. Senders, agents and `analyze` all work here, so their results agree."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from typing import TypeVar

from schemas.errors import UnreadableError
from schemas.messages import Inline, Message, Stored, media_of
from schemas.models import ModelSettings
from schemas.settings import Settings
from schemas.values import Kind
from stream.items import Identifier, Item
from stream.learning.live import copied_models
from stream.store.media import Shelf
from workers.analysis.analyst import Analyst
from workers.analysis.jobs import Findings, Job, Outcome, Rejection
from workers.analysis.searches import Search, searched
from workers.analysis.splitting import is_whole, portions
from workers.learning.thresholds import in_feed

Answer = TypeVar("Answer")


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
    models: ModelSettings | None = field(default=None, kw_only=True)
    """Unset, the live ones as this home last saw them."""
    searches: Sequence[Search] = field(default=(), kw_only=True)

    def take_apart(self, message: Message) -> list[Arrival]:
        """A whole file becomes its pages or pieces. Any other message stays as it is."""
        if not is_whole(message):
            return [Arrival(self.identifier.item(message))]
        parts = self._confirmed(message, self._split(message), partial(self._split, message))
        if isinstance(parts, Rejection):
            return [Arrival(self.identifier.item(message), parts)]
        return [Arrival(self.identifier.item(part)) for part in parts]

    def analyse(self, arrivals: Iterable[Arrival]) -> Iterator[list[tuple[Item, Outcome]]]:
        """The outcomes in order, a portion at a time."""
        for portion in portions(arrivals, lambda arrival: arrival.item.message):
            yield [
                (each.item, self._confirmed(each.item.message, outcome, partial(self._alone, each)))
                for each, outcome in zip(portion, self._outcomes(portion), strict=True)
            ]

    def _confirmed(self, message: Message | None, answer: Answer, ask_again: Callable[[], Answer]) -> Answer:
        """To a decoder, a media store that goes away under it looks like a damaged file."""
        is_damaged = isinstance(answer, Rejection) or (isinstance(answer, Findings) and answer.gaps)
        if is_damaged and message and any(isinstance(media, Stored) for media in media_of(message)):
            answer = ask_again()
            self._job(message)  # Raises while the store is away.
        return answer

    def _split(self, message: Message) -> list[Message] | Rejection:
        job = self._job(message)
        return job if isinstance(job, Rejection) else self.analyst.split(job)

    def _alone(self, arrival: Arrival) -> Outcome:
        return self._outcomes([arrival])[0]

    def _outcomes(self, arrivals: Sequence[Arrival]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        batches: dict[tuple[Kind, ModelSettings | None], dict[int, Job[Message]]] = defaultdict(dict)
        models_in = cache(lambda feed: in_feed(self._models, feed, self.settings.feed(feed).thresholds))
        for place, arrival in enumerate(arrivals):
            job = arrival.rejection or self._job(arrival.item.message)
            if isinstance(job, Rejection):
                outcomes[place] = job
            else:
                kind = job.message.kind
                batches[kind, None if kind == "webcam" else models_in(job.message.feed)][place] = job
        for (_, models), batch in batches.items():
            for place, outcome in zip(batch, self.analyst.analyse(list(batch.values()), models), strict=True):
                outcomes[place] = (
                    searched(outcome, self.searches) if isinstance(outcome, Findings) else outcome
                )
        return [outcomes[place] for place in range(len(arrivals))]

    @cached_property
    def _models(self) -> ModelSettings:
        return self.models or copied_models(self.settings)

    def _job(self, message: Message | None) -> Job[Message] | Rejection:
        assert message, "an item with no message arrives rejected"
        try:
            sources = tuple(
                m.data if isinstance(m, Inline) else self.shelf.path(m) for m in media_of(message)
            )
        except UnreadableError as error:
            return Rejection(str(error))
        return Job(message, sources, self.settings.feed(message.feed).ocr)
