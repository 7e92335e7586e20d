"""The default method: CLIP looks at every picture, and SigLIP2 only at those that CLIP cannot rule out."""

from collections.abc import Sequence
from pathlib import Path

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.learning.heads import Head
from workers.learning.trained import digest, model_file
from workers.picture import Picture

MODEL = Path(__file__).parent / "model"
CANDIDATE = 0.02
THRESHOLD = 0.5


class Cascade:
    def __init__(self, encoders: Encoders, settings: ModelSettings) -> None:
        names = ("filter", "confirm", "product")
        files = {name: model_file(settings, MODEL / f"smoking-{name}.safetensors") for name in names}
        self._encoders = encoders
        self._filter, self._confirm, self._product = map(Head.load, files.values())
        self.card = ModelCard(
            task="smoking",
            method="default",
            threshold=THRESHOLD,
            recipe={
                "clip": encoders.clip.recipe,
                "siglip": encoders.siglip.recipe,
                "heads": {name: digest(path) for name, path in files.items()},
                "candidate": CANDIDATE,
            },
        )

    def detect(self, subjects: Sequence[Sequence[Picture]]) -> list[list[Detection]]:
        pictures = [picture for clip in subjects for picture in clip]
        chances = self._filter.probabilities(self._encoders.clip.embed(pictures))[:, 1]
        scores = dict(zip(pictures, chances, strict=True))
        candidates = [picture for picture in pictures if scores[picture] >= CANDIDATE]
        vectors = self._encoders.siglip.embed(candidates)
        scores.update(zip(candidates, self._confirm.probabilities(vectors)[:, 1], strict=True))
        products = dict(zip(candidates, self._product.logits(vectors).argmax(axis=1), strict=True))
        return [
            [
                Detection(
                    task="smoking",
                    score=scores[picture],
                    flagged=bool(flagged := scores[picture] >= THRESHOLD),
                    model=self.card.id,
                    detail={"product": self._product.classes[products[picture]]} if flagged else {},
                )
                for picture in clip
            ]
            for clip in subjects
        ]
