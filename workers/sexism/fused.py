"""The default method: heads on the pictures, a transformer on the text, and one score from both."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from pydantic import JsonValue

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.learning.lessons import Judge, described
from workers.sexism.content import HEADLINE_WORDS, Content
from workers.sexism.fusion import Fusion
from workers.sexism.pictures import PictureVerdict, Viewer
from workers.sexism.text import TextVerdict, read_sexism, topic_of, worst_sentences
from workers.text import TextReader


@dataclass(frozen=True)
class _Parts:
    """The worst picture and the worst text of one advert or post."""

    seen: PictureVerdict | None
    read: TextVerdict | None

    @property
    def visual(self) -> float | None:
        return self.seen.score if self.seen else None

    @property
    def text(self) -> float | None:
        return self.read.score if self.read else None

    def detail(self, flagged: bool) -> dict[str, JsonValue]:
        cause = self.read if (self.text or 0) >= (self.visual or 0) else self.seen
        return {"visual": self.visual, "text": self.text, "form": cause.form if flagged and cause else None}


class Fused:
    def __init__(self, encoders: Encoders, reader: TextReader, settings: ModelSettings) -> None:
        self._reader = reader
        self._viewer = Viewer(encoders, settings, reader.threshold)
        self._fusion = Fusion.load(settings)
        own_card = ModelCard(
            task="sexism",
            method="default",
            threshold=reader.threshold,
            recipe={
                "visual": self._viewer.recipe,
                "text": reader.recipe,
                "headline_words": [HEADLINE_WORDS[0], HEADLINE_WORDS[-1]],
                "fusion": self._fusion.model_dump(),
            },
        )
        self._judge = Judge(own_card, encoders, settings)
        self.card = self._judge.card

    def detect(self, subjects: Sequence[Content]) -> list[list[Detection]]:
        seen = iter(self._viewer.view([picture for content in subjects for picture in content.pictures]))
        texts = [[*content.written, *content.headlines] for content in subjects]
        read = iter(read_sexism(self._reader, [passage for own in texts for passage in own]))
        parts = [
            _Parts(
                max(islice(seen, len(content.pictures)), key=lambda picture: picture.score, default=None),
                max(islice(read, len(own)), key=lambda text: text.score, default=None),
            )
            for content, own in zip(subjects, texts, strict=True)
        ]
        found = list(map(self._judged, subjects, parts))
        quotes = worst_sentences(self._reader, list(map(self._stretch_to_quote, found, parts)))
        return [
            [described(each, own.detail(each.flagged) | {"quote": quote or None})]
            for each, own, quote in zip(found, parts, quotes, strict=True)
        ]

    def _judged(self, content: Content, parts: _Parts) -> Detection:
        topic = topic_of(self._reader, content.written)
        return self._judge.detection(self._fusion.score(parts.visual, parts.text), content.pictures, topic)

    def _stretch_to_quote(self, found: Detection, parts: _Parts) -> str:
        """Empty unless the text drove a flag, or would have alone."""
        if found.flagged and parts.read and parts.read.score >= min(parts.visual or 0, self.card.threshold):
            return parts.read.quote
        return ""
