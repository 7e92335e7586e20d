"""The default method: three looks, each dearer and rarer than the last.

CLIP sees every picture. SigLIP2 sees those that CLIP cannot rule out. Where SigLIP2 is in doubt, it looks
again at a close-up of the likeliest spot, because a cigarette in a wide shot is only a few pixels long.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from pydantic import JsonValue

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings
from workers.cores import on_all_cores
from workers.encoders import Encoders
from workers.learning.lessons import Judge, described
from workers.learning.odds import probability
from workers.learning.trained import digest
from workers.picture import Picture, Vectors
from workers.smoking.heads import SMOKING, head_files, load_heads
from workers.smoking.locating import ZOOM, close_up, evidence_of

CANDIDATE = 0.07
"""The filter's probability from which SigLIP2 looks."""
PROMPT_MARGIN = 1.0
"""It also looks where the prompts alone favour smoking by this much: few packs or hookahs are labelled."""
DOUBT = (-2.0, 2.0)
"""The log-odds between which SigLIP2 looks again."""
WHOLE_WEIGHT, CLOSE_UP_WEIGHT, CLOSE_UP_BIAS = 0.4, 1.1, -0.5
"""How the log-odds of its two looks add up."""
THRESHOLD = 0.5


class _Look(NamedTuple):
    stage: Literal["filter", "whole", "close-up"]
    log_odds: float
    seen: Picture


class Cascade:
    def __init__(self, encoders: Encoders, settings: ModelSettings) -> None:
        self._clip, self._siglip = encoders.clip, encoders.siglip
        self._heads = load_heads(settings)
        own_card = ModelCard(
            task="smoking",
            method="default",
            threshold=THRESHOLD,
            recipe={
                "clip": encoders.clip.recipe,
                "siglip": encoders.siglip.recipe,
                "heads": {name: digest(path) for name, path in head_files(settings).items()},
                "candidate": CANDIDATE,
                "prompt_margin": PROMPT_MARGIN,
                "close_up": {
                    "doubt": list(DOUBT),
                    "zoom": ZOOM,
                    "weights": [WHOLE_WEIGHT, CLOSE_UP_WEIGHT, CLOSE_UP_BIAS],
                },
            },
        )
        self._judge = Judge(own_card, encoders, settings)
        self.card = self._judge.card

    def detect(self, subjects: Sequence[Sequence[Picture]]) -> list[list[Detection]]:
        pictures = [picture for clip in subjects for picture in clip]
        vectors, looks, candidates = self._clip.embed(pictures), {}, []
        by_prompts = self._heads.filter.prompt_logits(vectors)
        for picture, odds, (other, smoking) in zip(
            pictures, self._heads.filter.log_odds(vectors, SMOKING).tolist(), by_prompts, strict=True
        ):
            looks[picture] = _Look("filter", odds, picture)
            if probability(odds) >= CANDIDATE or smoking - other >= PROMPT_MARGIN:
                candidates.append(picture)
        looks |= self._confirm(candidates)
        return [[self._detection(picture, looks[picture]) for picture in clip] for clip in subjects]

    def _confirm(self, candidates: Sequence[Picture]) -> dict[Picture, _Look]:
        looks, doubts = {}, {}
        for picture, patches in zip(candidates, self._siglip.patches(candidates), strict=True):
            looks[picture] = _Look("whole", self._log_odds(picture), picture)
            if DOUBT[0] < looks[picture].log_odds < DOUBT[1]:
                doubts[picture] = patches
        close_ups = on_all_cores(lambda picture: self._close_up(picture, doubts[picture]), list(doubts))
        self._siglip.embed(close_ups)
        for picture, close in zip(doubts, close_ups, strict=True):
            odds = WHOLE_WEIGHT * looks[picture].log_odds + CLOSE_UP_WEIGHT * self._log_odds(close)
            looks[picture] = _Look("close-up", odds + CLOSE_UP_BIAS, close)
        return looks

    def _close_up(self, picture: Picture, patches: Vectors) -> Picture:
        return Picture(close_up(picture.image, evidence_of(patches, self._siglip, self._heads.confirm)))

    def _log_odds(self, picture: Picture) -> float:
        return float(self._heads.confirm.log_odds(self._siglip.embed([picture]), SMOKING)[0])

    def _detection(self, picture: Picture, look: _Look) -> Detection:
        found = self._judge.detection(probability(look.log_odds), [picture])
        detail: dict[str, JsonValue] = {"stage": look.stage}
        if found.flagged:
            product = self._heads.product
            detail["product"] = product.classes[product.logits(self._siglip.embed([look.seen])).argmax()]
        return described(found, detail)
