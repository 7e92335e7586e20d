"""The default method: CLIP looks at every page, and SigLIP2 only at those that may be adverts."""

from collections.abc import Sequence
from pathlib import Path

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.learning.heads import Head
from workers.learning.trained import digest, model_file
from workers.picture import Picture

MODEL = Path(__file__).parent / "model"
CANDIDATE = 0.1
THRESHOLD = 0.5


class Cascade:
    def __init__(self, encoders: Encoders, settings: ModelSettings) -> None:
        names = ("filter", "confirm", "industry", "source")
        files = {name: model_file(settings, MODEL / f"advert-{name}.safetensors") for name in names}
        self._encoders = encoders
        self._filter, self._confirm, self._industry, self._source = map(Head.load, files.values())
        self.card = ModelCard(
            task="advert",
            method="default",
            threshold=THRESHOLD,
            recipe={
                "clip": encoders.clip.recipe,
                "siglip": encoders.siglip.recipe,
                "heads": {name: digest(path) for name, path in files.items()},
            },
        )

    def detect(self, subjects: Sequence[Picture]) -> list[list[Detection]]:
        chances = self._filter.probabilities(self._encoders.clip.embed(subjects))[:, 0]
        scores = dict(zip(subjects, chances, strict=True))
        candidates = [page for page in subjects if scores[page] >= CANDIDATE]
        vectors = self._encoders.siglip.embed(candidates)
        scores.update(zip(candidates, self._confirm.probabilities(vectors)[:, 0], strict=True))
        return [[self._detection(page, scores[page])] for page in subjects]

    def _detection(self, page: Picture, score: float) -> Detection:
        flagged = bool(score >= THRESHOLD)
        detail = {
            name: head.classes[head.logits(self._encoders.siglip.embed([page])).argmax()] if flagged else None
            for name, head in (("industry", self._industry), ("source_type", self._source))
        }
        return Detection(task="advert", score=score, flagged=flagged, model=self.card.id, detail={**detail})
