"""The default method: a head on the pictures, a transformer on the text, and one score from both."""

from collections.abc import Sequence
from pathlib import Path

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.learning.heads import Head
from workers.learning.trained import digest, model_file
from workers.sexism.content import Content
from workers.sexism.text import read_sexism
from workers.text import TextReader


class Fused:
    def __init__(self, encoders: Encoders, reader: TextReader, settings: ModelSettings) -> None:
        path = model_file(settings, Path(__file__).parent / "model" / "sexism-picture.safetensors")
        self._encoders, self._reader, self._head = encoders, reader, Head.load(path)
        recipe = {"siglip": encoders.siglip.recipe, "picture": digest(path), "text": reader.recipe}
        self.card = ModelCard(task="sexism", method="default", threshold=reader.threshold, recipe={**recipe})

    def detect(self, subjects: Sequence[Content]) -> list[list[Detection]]:
        self._reader.read([passage for content in subjects for passage in content.passages])
        return [[self._detection(content)] for content in subjects]

    def _detection(self, content: Content) -> Detection:
        chances = self._head.probabilities(self._encoders.siglip.embed(content.pictures))
        visual = max((1 - chances[:, -1]).tolist(), default=None)
        read = max(read_sexism(self._reader, content.passages), key=lambda text: text.score, default=None)
        score = max(visual or 0, read.score if read else 0)
        flagged = score >= self.card.threshold
        by_text = read is not None and read.score == score
        form = read.form if by_text else self._head.classes[chances[:, :-1].sum(axis=0).argmax()]
        detail = {
            "visual": visual,
            "text": read.score if read else None,
            "form": form if flagged else None,
            "quote": read.quote if flagged and by_text else None,
        }
        return Detection(task="sexism", score=score, flagged=flagged, model=self.card.id, detail=detail)
