"""The default method: heads on the pictures, a transformer on the text, and one score from both."""

from collections.abc import Sequence
from itertools import islice

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.learning.lessons import Judge, described
from workers.sexism.content import HEADLINE_WORDS, Content
from workers.sexism.fusion import Fusion
from workers.sexism.pictures import PictureVerdict, Viewer
from workers.sexism.text import TextVerdict, read_sexism, topic_of, worst_sentences
from workers.text import TextReader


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
        found = [
            self._detection(
                content,
                max(islice(seen, len(content.pictures)), key=lambda picture: picture.score, default=None),
                max(islice(read, len(own)), key=lambda text: text.score, default=None),
            )
            for content, own in zip(subjects, texts, strict=True)
        ]
        quotes = worst_sentences(self._reader, [str(each.detail["quote"] or "") for each in found])
        return [
            [each.model_copy(update={"detail": each.detail | {"quote": quote or None}})]
            for each, quote in zip(found, quotes, strict=True)
        ]

    def _detection(
        self, content: Content, seen: PictureVerdict | None, read: TextVerdict | None
    ) -> Detection:
        visual, text = seen.score if seen else None, read.score if read else None
        topic = topic_of(self._reader, content.written)
        found = self._judge.detection(self._fusion.score(visual, text), content.pictures, topic)
        form = quote = None
        if found.flagged and read and read.score >= min(visual or 0, self.card.threshold):
            quote = read.quote
        if found.flagged and (cause := read if (text or 0) >= (visual or 0) else seen):
            form = cause.form
        return described(found, {"visual": visual, "text": text, "form": form, "quote": quote})
