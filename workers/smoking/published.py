"""The published method: the word "smoking" against CLIP, cut at the clip's mean, and then a CNN.

A picture is flagged when both agree. The cut makes a second's verdict depend on the rest of its clip.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from schemas.detections import Detection, ModelCard
from schemas.errors import UsageError
from schemas.models import ModelSettings
from schemas.values import Frozen
from workers.encoders import Encoders
from workers.encoders.pixels import Pixels, squash
from workers.learning.trained import digest, published_file
from workers.picture import Picture, Vectors
from workers.smoking.cnn import Cnn, pretrained_cnn

FILE = "smoking-published.safetensors"
WORD = "smoking"
THRESHOLD = 0.5


class Filter(Frozen):
    """What is stored beside the CNN's weights."""

    cnn: str
    word: tuple[float, ...]
    """The word as multilingual CLIP embeds it."""
    constant: float
    """Added to the mean."""
    training_mean: float
    """Stands in for the mean of a single picture, which could never be above its own."""


class Published:
    def __init__(self, encoders: Encoders, settings: ModelSettings) -> None:
        path = published_file(settings, "smoking", FILE)
        try:
            with safe_open(path, "numpy") as file:
                self._filter = Filter.model_validate_json(file.metadata()["filter"])
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise UsageError(f"{path}: is damaged; train it again") from error
        self._clip = encoders.clip
        self._cnn = Cnn(self._filter.cnn, settings)
        self._cnn.network.load_state_dict(load_file(path))
        self.card = ModelCard(
            task="smoking",
            method="published",
            threshold=settings.thresholds.smoking or THRESHOLD,
            recipe={
                "clip": encoders.clip.recipe,
                "multilingual": encoders.multilingual.recipe,
                "cnn": self._filter.cnn,
                "constant": self._filter.constant,
                "weights": digest(path),
            },
        )

    def detect(self, subjects: Sequence[Sequence[Picture]]) -> list[list[Detection]]:
        self._clip.embed([picture for clip in subjects for picture in clip])
        return [self._detect_clip(clip) for clip in subjects]

    def _detect_clip(self, clip: Sequence[Picture]) -> list[Detection]:
        similarities = (self._clip.embed(clip) * self._filter.word).sum(axis=1)
        mean = similarities.mean() if len(clip) > 1 else self._filter.training_mean
        cut = float(mean + self._filter.constant)
        detections = []
        for picture, similarity in zip(clip, similarities.tolist(), strict=True):
            # Not strictly above: in a clip of one unchanging picture, every second is at the mean.
            score = self._cnn.probability(squash([picture.image])[0]) if similarity >= cut - 1e-9 else 0.0
            detections.append(
                Detection(
                    task="smoking",
                    score=score,
                    flagged=score >= self.card.threshold,
                    model=self.card.id,
                    detail={"similarity": similarity, "cut": cut},
                )
            )
        return detections


def train_published(
    pixels: Pixels,
    labels: list[bool],
    settings: ModelSettings,
    folder: Path,
    *,
    cnn: str | None,
    epochs: int,
    constant: float,
) -> str:
    """Returns the name of the network that was trained."""
    torch.manual_seed(0)
    classifier = pretrained_cnn(cnn, settings)
    classifier.fine_tune(pixels, labels, epochs)
    encoders = Encoders(settings)
    word: Vectors = encoders.multilingual.embed([WORD])[0]
    mean = float(np.mean(encoders.clip.embed([Picture(Image.fromarray(each)) for each in pixels]) @ word))
    stored = Filter(cnn=classifier.name, word=word.tolist(), constant=constant, training_mean=mean)
    weights = {name: tensor.contiguous() for name, tensor in classifier.network.state_dict().items()}
    save_file(weights, folder / FILE, {"filter": stored.model_dump_json()})
    return classifier.name
