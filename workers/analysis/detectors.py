"""The detectors that the settings choose, sharing their encoders. Each loads when first used."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property

from schemas.detections import ModelCard
from schemas.models import ModelSettings
from schemas.values import Task
from workers.adverts import advert_detector
from workers.analysis.jobs import Embedding
from workers.detector import Detector
from workers.encoders import Encoders
from workers.media.ocr import Ocr
from workers.picture import Picture
from workers.recommender.pairs import PairReader
from workers.recommender.reactions import ReactionReader
from workers.sexism import Content, sexism_detector
from workers.sexism.text import topic_of
from workers.smoking import smoking_detector
from workers.smoking.terms import term_detector
from workers.text import Passage, TextReader


class Detectors:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self.encoders = Encoders(settings)
        self.reader = TextReader(settings)
        self.ocr = Ocr(settings)

    def using(self, settings: ModelSettings) -> "Detectors":
        """Other heads and thresholds on the encoders that are already loaded."""
        other = Detectors(settings)
        other.encoders, other.ocr = self.encoders, self.ocr
        if other.reader.encoder.recipe == self.reader.encoder.recipe:
            other.reader.encoder = self.reader.encoder
        return other

    def card(self, task: Task) -> ModelCard:
        """Loads no encoder."""
        card: ModelCard = getattr(self, "terms" if task == "tobacco_term" else task).card
        return card

    @cached_property
    def advert(self) -> Detector[Picture]:
        return advert_detector(self.encoders, self._settings)

    @cached_property
    def sexism(self) -> Detector[Content]:
        return sexism_detector(self.encoders, self.reader, self._settings)

    @cached_property
    def smoking(self) -> Detector[Sequence[Picture]]:
        return smoking_detector(self.encoders, self._settings)

    @cached_property
    def terms(self) -> Detector[Passage]:
        return term_detector(self.reader)

    @cached_property
    def reactions(self) -> ReactionReader:
        return ReactionReader(self._settings)

    @cached_property
    def pairs(self) -> PairReader:
        return PairReader(self.reactions)

    def text_embeddings(self, passage: Passage) -> tuple[Embedding, ...]:
        topic = topic_of(self.reader, [passage])
        return () if topic is None else (Embedding(self._encoder_ids["text"], topic),)

    def embeddings(
        self, picture: Picture, start_s: float | None = None, *, place: int | None = None
    ) -> tuple[Embedding, ...]:
        """Those that the detectors have made of this picture, each under its encoder's id."""
        return tuple(
            Embedding(encoder, picture.embeddings[name], start_s, place)
            for name, encoder in self._encoder_ids.items()
            if name in picture.embeddings
        )

    @cached_property
    def _encoder_ids(self) -> dict[str, str]:
        recipes = {
            "clip": self.encoders.clip.recipe,
            "siglip": self.encoders.siglip.recipe,
            "text": self.reader.encoder.recipe,
        }
        return {
            name: f"{name}-{hashlib.sha256(json.dumps(recipe, sort_keys=True).encode()).hexdigest()[:12]}"
            for name, recipe in recipes.items()
        }
