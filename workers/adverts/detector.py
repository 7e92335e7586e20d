"""Ask a method about each page, and describe the adverts that it finds."""

from collections.abc import Sequence
from typing import Protocol

from pydantic import JsonValue

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings
from workers.adverts.blanks import MOST_INKED, is_blank
from workers.adverts.creatives import fingerprint
from workers.adverts.heads import head_file
from workers.cores import on_all_cores
from workers.encoders import Encoders
from workers.learning.heads import Head, Numbers
from workers.learning.lessons import Judge, described
from workers.learning.odds import probability
from workers.learning.trained import digest
from workers.picture import Picture

THRESHOLD = 0.5


class Method(Protocol):
    recipe: dict[str, JsonValue]

    def log_odds(self, pages: Sequence[Picture]) -> Numbers:
        """That each page is an advert."""
        ...


class AdvertDetector:
    def __init__(self, method: Method, encoders: Encoders, settings: ModelSettings) -> None:
        files = head_file("industry", settings), head_file("source", settings)
        self._method = method
        self._siglip = encoders.siglip
        self._industry, self._source = map(Head.load, files)
        own_card = ModelCard(
            task="advert",
            method=settings.advert,
            threshold=THRESHOLD,
            recipe={
                **method.recipe,
                "siglip": encoders.siglip.recipe,
                "descriptions": [digest(path) for path in files],
                "blank": MOST_INKED,
            },
        )
        self._judge = Judge(own_card, encoders, settings)
        self.card = self._judge.card

    def detect(self, subjects: Sequence[Picture]) -> list[list[Detection]]:
        blanks = on_all_cores(is_blank, [page.image for page in subjects])
        printed = [page for page, blank in zip(subjects, blanks, strict=True) if not blank]
        scores = dict(zip(printed, map(probability, self._method.log_odds(printed)), strict=True))
        return [[self._detection(page, scores.get(page, 0.0))] for page in subjects]

    def _detection(self, page: Picture, score: float) -> Detection:
        found = self._judge.detection(score, [page])
        detail = self._describe(page) if found.flagged else dict.fromkeys(("industry", "source_type"))
        return described(found, detail)

    def _describe(self, advert: Picture) -> dict[str, JsonValue]:
        vector = self._siglip.embed([advert])
        return {
            "industry": self._industry.classes[self._industry.logits(vector).argmax()],
            "source_type": self._source.classes[self._source.logits(vector).argmax()],
            "fingerprint": fingerprint(advert.image),
        }
