"""What reviews teach a detector: a small head whose answer is added to the detector's own log odds.

It reads only embeddings that are stored. So it is fitted, and tried on the archive, without any media.
"""

import hashlib
import json
import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pydantic import JsonValue

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings
from workers.encoders import Encoders
from workers.learning.arrays import load_arrays, save_arrays
from workers.learning.ground import Ground
from workers.learning.odds import log_odds, probability
from workers.learning.trained import digest, trained_file
from workers.picture import Picture, Vectors

ENCODERS = ("clip", "siglip", "text")
Features = Mapping[str, Vectors]
"""An embedding from each encoder that saw the subject."""

OWN_SCORE = "own_score"
"""The key in `detail` of a score as it was before the lesson."""
SUSPECT = 0.12
"""From this score of its own, every detector has asked SigLIP2 about a picture."""
FAMILIAR, FOREIGN = 1.5, 2.2
"""The remoteness up to which a lesson counts in full, and that from which it counts for nothing."""
_BAND = 1.5
BANDS = _BAND * np.arange(-6, 7)
"""Of own log odds. Each has its own bias: that the surest flags are wrong says little about the others."""

_BESIDE_THE_BASIS = ("lesson", "fusion", "precision", "descriptions")

log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Lesson:
    grounds: Mapping[str, Ground] = field(default_factory=dict)
    """For each encoder. The lesson speaks only of material that lies on them."""
    weights: Vectors = field(default_factory=lambda: np.zeros(0, np.float32))
    """For each band of own scores, and then for the direction in each ground."""

    def inputs(self, own: float, features: Features) -> Vectors:
        """What the weights multiply. All of it fades to 0 as material becomes unlike what was reviewed."""
        seen = {name: each for name, each in counted(own, features).items() if name in self.grounds}
        remoteness = fmean([self.grounds[name].remoteness(each) for name, each in seen.items()] or [FOREIGN])
        directions = (
            ground.direction(seen[name]) if name in seen else np.zeros_like(ground.middle)
            for name, ground in sorted(self.grounds.items())
        )
        bands = np.exp(-np.square((np.clip(log_odds(own), BANDS[0], BANDS[-1]) - BANDS) / _BAND))
        inputs = np.concatenate([bands, *directions], dtype=np.float32)
        return inputs * np.float32(np.interp(remoteness, (FAMILIAR, FOREIGN), (1, 0)))

    def score(self, own: float, features: Features) -> float:
        """A score of 0 says that there was nothing to look at, and no lesson changes it."""
        shift = float(self.inputs(own, features) @ self.weights) if own and self.grounds else 0
        return probability(log_odds(own) + shift) if shift else own

    def save(self, folder: Path, card: ModelCard) -> None:
        arrays: dict[str, ArrayLike] = {"weights": self.weights}
        for name, ground in self.grounds.items():
            arrays |= {
                name: ground.middle,
                f"{name} centres": ground.centres,
                f"{name} spread": ground.spread,
            }
        save_arrays(folder / lesson_file(card.task), arrays, basis=basis_of(card.recipe))

    @classmethod
    def load(cls, settings: ModelSettings, card: ModelCard) -> Self:
        """A lesson corrects the mistakes of certain heads, so it lapses when an upgrade replaces them."""
        path = trained_file(settings, lesson_file(card.task))
        if not path or card.method == "published" or (card.task == "sexism" and not settings.sexism_lesson):
            return cls()
        arrays, about = load_arrays(path)
        if about.get("basis") == basis_of(card.recipe):
            names = arrays.keys() & ENCODERS
            grounds = {
                name: Ground(arrays[name], arrays[f"{name} centres"], arrays[f"{name} spread"].item())
                for name in names
            }
            return cls(grounds, arrays["weights"])
        log.warning("the %s model has changed, so its lesson is not used; train it again", card.task)
        return cls()


class Judge:
    """A detector's last step: its lesson, if it has one, and the threshold in force."""

    def __init__(self, own_card: ModelCard, encoders: Encoders, settings: ModelSettings) -> None:
        self._encoders = encoders
        self._lesson = Lesson.load(settings, own_card)
        path = trained_file(settings, lesson_file(own_card.task))
        taught: dict[str, JsonValue] = {"lesson": digest(path)} if path and self._lesson.grounds else {}
        self.card = ModelCard(
            task=own_card.task,
            method=own_card.method,
            threshold=getattr(settings.thresholds, own_card.task) or own_card.threshold,
            recipe=own_card.recipe | taught,
        )

    def detection(self, own: float, pictures: Sequence[Picture], text: Vectors | None = None) -> Detection:
        score = own
        if self._lesson.grounds:
            seen = {"clip": list(self._encoders.clip.embed(pictures)), "text": [] if text is None else [text]}
            if own >= SUSPECT:
                seen["siglip"] = list(self._encoders.siglip.embed(pictures))
            score = self._lesson.score(own, features_of(seen))
        return Detection(
            task=self.card.task,
            score=score,
            flagged=score >= self.card.threshold,
            model=self.card.id,
            detail={OWN_SCORE: own} if self._lesson.grounds else {},
        )


def described(detection: Detection, detail: Mapping[str, JsonValue]) -> Detection:
    return detection.model_copy(update={"detail": {**detail, **detection.detail}})


def features_of(embeddings: Mapping[str, Sequence[Vectors]]) -> Features:
    """Several pictures count as their mean."""
    return {name: np.mean(each, axis=0, dtype=np.float32) for name, each in embeddings.items() if len(each)}


def counted(own: float, features: Features) -> Features:
    """Without what only another detector happened to embed."""
    return {name: vector for name, vector in features.items() if name != "siglip" or own >= SUSPECT}


def own_score(detection: Detection) -> float:
    own = detection.detail.get(OWN_SCORE)
    return own if isinstance(own, float) else detection.score


def is_suspect(detection: Detection) -> bool:
    return detection.flagged or own_score(detection) >= SUSPECT


def lesson_file(task: str) -> str:
    return f"{task}-lesson.safetensors"


def basis_of(recipe: JsonValue) -> str:
    """What two models share when the own scores of one can stand for those of the other."""

    def bare(part: JsonValue) -> JsonValue:
        if not isinstance(part, dict):
            return part
        return {key: bare(each) for key, each in part.items() if key not in _BESIDE_THE_BASIS}

    return hashlib.sha256(json.dumps(bare(recipe), sort_keys=True).encode()).hexdigest()
