"""A viewing so far: its running mean, and what it leaves behind for neighbours and for learning."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
from pydantic import JsonValue

from schemas.detections import Detection, Gap, ModelCard
from schemas.panel import PanelSettings
from schemas.viewings import SAMPLE_S
from workers.picture import Vectors

MIDDLE_RATING = 3.0


@dataclass(frozen=True)
class Reaction:
    """What half a second of one face says. Nothing in it can be turned back into a picture."""

    lift: float
    """The predicted rating, less the advert's mean."""
    expression: float
    change: Vectors | None
    """The network's features of the change from the last crop. None when there was no face before."""
    keypoint_score: int
    encoder: str
    """Features are comparable only under one encoder."""
    recipe: dict[str, JsonValue]


@dataclass(frozen=True)
class Running:
    expected: float = MIDDLE_RATING
    """The advert's mean when the viewing began."""
    rated: int = 0
    rating_sum: float = 0
    expression_sum: float = 0
    compared: int = 0
    change_sum: Vectors = field(default_factory=lambda: np.zeros(0, np.float32))
    encoder: str | None = None
    series: bytes = b""
    """The keypoint score of each half second, or 0 where there is none."""

    def instant(self, reaction: Reaction) -> float:
        return min(max(self.expected + reaction.lift, 1), 5)

    def after(self, sample: int, reaction: Reaction) -> Self:
        """The order in which samples are added does not matter."""
        series = self.series.ljust(sample + 1, b"\0")
        comparable = self if reaction.encoder == self.encoder else Running()
        compared, change_sum = comparable.compared, comparable.change_sum
        if reaction.change is not None:
            compared, change_sum = compared + 1, change_sum + reaction.change if compared else reaction.change
        return replace(
            self,
            rated=self.rated + 1,
            rating_sum=self.rating_sum + self.instant(reaction),
            expression_sum=self.expression_sum + reaction.expression,
            compared=compared,
            change_sum=change_sum,
            encoder=reaction.encoder,
            series=series[:sample] + bytes([reaction.keypoint_score]) + series[sample + 1 :],
        )

    def report(self, sample: int, reaction: Reaction, settings: PanelSettings) -> tuple[Detection, ModelCard]:
        """About the sample that was added last."""
        recipe = reaction.recipe | {"minimum_s": settings.minimum_s}
        card = ModelCard(task="rating", method="default", threshold=settings.switch_below, recipe=recipe)
        mean = self.rating_sum / self.rated
        detection = Detection(
            task="rating",
            score=mean,
            flagged=mean < settings.switch_below and self.rated * SAMPLE_S >= settings.minimum_s,
            start_s=sample * SAMPLE_S,
            end_s=(sample + 1) * SAMPLE_S,
            model=card.id,
            detail={
                "instant": self.instant(reaction),
                "keypoint_score": reaction.keypoint_score,
                "expression": round(reaction.expression, 3),
                "compared": reaction.change is not None,
            },
        )
        return detection, card


def unrated(sample: int, count: int, reason: str) -> Gap:
    return Gap(start_s=sample * SAMPLE_S, end_s=(sample + count) * SAMPLE_S, reason=reason)
