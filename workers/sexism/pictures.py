"""Sexism in pictures: heads on the shared embeddings, of the whole picture and of its salient region."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.learning.heads import Head, Numbers
from workers.learning.odds import log_odds, probability
from workers.learning.trained import digest
from workers.picture import Picture, Vectors
from workers.sexism.heads import head_file
from workers.sexism.salience import salient_region

SIGLIP_SHARE = 0.7
WORTH_A_CLOSER_LOOK = -3.0


class Views(NamedTuple):
    """A row for each picture."""

    clip: Vectors
    siglip: Vectors
    salient: Vectors
    """SigLIP2 on the salient region. Where only stored embeddings are at hand, `siglip` stands in."""


class PictureHeads(NamedTuple):
    clip: Head
    siglip: Head

    def margins(self, views: Views) -> Numbers:
        """Log odds, counted from the threshold: a picture is flagged from 0."""
        whole, salient = (self.siglip.log_odds(view, "sexist") for view in (views.siglip, views.salient))
        first = self.clip.log_odds(views.clip, "sexist")
        return (1 - SIGLIP_SHARE) * first + SIGLIP_SHARE * (whole + salient) / 2


@dataclass(frozen=True)
class PictureVerdict:
    score: float
    form: str
    """The likeliest form, if the picture is sexist at all."""


class Viewer:
    def __init__(self, encoders: Encoders, settings: ModelSettings, threshold: float) -> None:
        files = head_file("clip", settings), head_file("siglip", settings), head_file("form", settings)
        clip, siglip, self._form = map(Head.load, files)
        self._heads = PictureHeads(clip, siglip)
        self._encoders = encoders
        self._threshold = threshold
        self.recipe: dict[str, JsonValue] = {
            "clip": encoders.clip.recipe,
            "siglip": encoders.siglip.recipe,
            "heads": [digest(path) for path in files],
            "siglip_share": SIGLIP_SHARE,
            "closer_look": WORTH_A_CLOSER_LOOK,
        }

    def view(self, pictures: Sequence[Picture]) -> list[PictureVerdict]:
        whole = self._encoders.siglip.embed(pictures)
        views = Views(self._encoders.clip.embed(pictures), whole, whole.copy())
        suspects = np.flatnonzero(self._heads.margins(views) >= WORTH_A_CLOSER_LOOK).tolist()
        views.salient[suspects] = embed_salient(self._encoders, [pictures[i] for i in suspects])
        forms = (self._form.logits(whole) + self._form.logits(views.salient)).argmax(axis=1)
        return [
            PictureVerdict(probability(margin + log_odds(self._threshold)), self._form.classes[form])
            for margin, form in zip(self._heads.margins(views), forms, strict=True)
        ]


def embed_salient(encoders: Encoders, pictures: Sequence[Picture]) -> Vectors:
    return encoders.siglip.embed([Picture(salient_region(picture.image)) for picture in pictures])
