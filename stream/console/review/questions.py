"""What a reviewer is asked."""

from dataclasses import dataclass, field
from uuid import UUID, uuid4


@dataclass(frozen=True)
class Part:
    """A whole item, or from `start` to `end` of its seconds or characters."""

    item: UUID
    model: str | None
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True)
class Question:
    """Whether one thing is there: on a page, in a post, in a term, or through an incident."""

    task: str
    feed: str
    sampled: bool
    """Drawn at random from what was not flagged."""
    score: float | None
    parts: tuple[Part, ...]
    detections: tuple[int, ...] = ()
    id: UUID = field(default_factory=uuid4)

    @property
    def items(self) -> list[UUID]:
        return list(dict.fromkeys(part.item for part in self.parts))


@dataclass(frozen=True)
class Scope:
    """Which part of the queue a reviewer works on."""

    task: str | None = None
    feed: str | None = None
    only_samples: bool = False

    def holds(self, question: Question) -> bool:
        return (
            self.task in (None, question.task)
            and self.feed in (None, question.feed)
            and (question.sampled or not self.only_samples)
        )
