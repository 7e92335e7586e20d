"""What goes into an analysis, and what comes out."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from schemas.detections import Detection, Gap, ModelCard
from schemas.feeds import OcrChoice
from schemas.messages import Message
from schemas.values import storable
from workers.media import Source
from workers.picture import Vectors
from workers.recommender.running import Reaction

Message_co = TypeVar("Message_co", bound=Message, covariant=True)


@dataclass(frozen=True)
class Job(Generic[Message_co]):
    """A message, with its media at hand."""

    message: Message_co
    sources: tuple[Source, ...]
    ocr: OcrChoice = "adverts"


@dataclass(frozen=True)
class Embedding:
    encoder: str
    vector: Vectors
    start_s: float | None = None
    picture: int | None = None
    """Which of a post's pictures, from 0."""


@dataclass(frozen=True)
class Findings:
    detections: tuple[Detection, ...]
    cards: tuple[ModelCard, ...]
    """The models that ran."""
    text: str = ""
    """All the words that were read. The spans of terms count characters of this text."""
    embeddings: tuple[Embedding, ...] = ()
    gaps: tuple[Gap, ...] = ()
    reaction: Reaction | None = None
    """Of a viewer's face, until it has joined its viewing's running mean."""


@dataclass(frozen=True)
class Rejection:
    reason: str

    def __post_init__(self) -> None:
        # A reason may quote the input.
        object.__setattr__(self, "reason", storable(self.reason)[:1_000])


Outcome = Findings | Rejection
