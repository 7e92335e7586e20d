"""`mediawatch train smoking` and `mediawatch evaluate smoking`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import TypeVar

import numpy as np
from pydantic import PositiveInt

from schemas.detections import Detection
from schemas.errors import UsageError
from schemas.messages import PIECE_SECONDS
from schemas.models import ModelSettings
from schemas.values import Frozen
from workers.encoders import Encoders
from workers.encoders.pixels import squash
from workers.learning.examples import Example
from workers.learning.learner import Notes
from workers.learning.material import labels_of, require_both
from workers.picture import Picture
from workers.smoking import smoking_detector
from workers.smoking.files import View, is_video, views_of
from workers.smoking.fitting import prompted_heads, taught
from workers.smoking.heads import load_heads
from workers.smoking.staging import staged

_LEAST_OF_EACH_LABEL = 5

Each = TypeVar("Each")


class Options(Frozen):
    prompts: Path | None = None
    """Prompts to start from, in place of the present heads."""
    cnn: str | None = None
    """The published method's network: any pretrained timm model."""
    epochs: PositiveInt = 5
    """How often that network sees each picture."""
    constant: float = 0.0
    """What the published filter adds to a clip's mean."""


def detect(examples: Sequence[Example], settings: ModelSettings) -> Iterator[list[Detection]]:
    detector = smoking_detector(Encoders(settings), settings)
    for example in examples:
        found = []
        for views in chunks(views_of(example)):  # a long video in parts, as in the stream
            (detections,) = detector.detect([[Picture(view.image) for view in views]])
            found += [
                detection.model_copy(update={"start_s": view.start_s, "end_s": view.end_s})
                for detection, view in zip(detections, views, strict=True)
            ]
        yield found


def train(examples: Sequence[Example], settings: ModelSettings, options: Options, folder: Path) -> Notes:
    # Reading everything first finds a bad file before any time is spent on models.
    labels = np.array([label for _, label in labelled_views(examples)], bool)
    require_both(labels, _LEAST_OF_EACH_LABEL, "pictures")
    notes = {"pictures": str(len(labels)), "smoking": str(labels.sum())}
    if settings.smoking == "published":
        from workers.smoking.published import train_published

        pixels = np.concatenate([squash([view.image]) for view, _ in labelled_views(examples)])
        chosen = options.model_dump(exclude={"prompts"})
        return notes | {"cnn": train_published(pixels, labels.tolist(), settings, folder, **chosen)}
    encoders = Encoders(settings)
    heads = prompted_heads(encoders, options.prompts) if options.prompts else load_heads(settings)
    embedded = [
        (encoders.clip.embed(batch), encoders.siglip.embed(batch)) for batch in chunks(_with_staged(examples))
    ]
    clip, siglip = map(np.concatenate, zip(*embedded, strict=True))
    taught(heads, clip, siglip, labels.repeat(2), calibrate=bool(options.prompts)).save(folder)
    return notes


def labelled_views(examples: Sequence[Example]) -> Iterator[tuple[View, bool]]:
    for example, label in zip(examples, labels_of(examples).tolist(), strict=True):
        if label and example.seconds is None and is_video(example):
            raise UsageError(
                f"{example.path}: to train on a video, say when it shows smoking in a column `seconds`,"
                " such as [[4, 9]]"
            )
        for view in views_of(example):
            if view.start_s is None or view.end_s is None:
                yield view, label
            else:
                yield view, bool(example.label_at((view.start_s + view.end_s) / 2))


def _with_staged(examples: Sequence[Example]) -> Iterator[Picture]:
    """Each picture, then the same staged. Were only smokers staged, the staging would be learnt."""
    chance = Random(0)
    backdrops = [example for example in examples if example.label is False]
    for view, _ in labelled_views(examples):
        backdrop = next(views_of(chance.choice(backdrops)), None) if backdrops else None
        yield Picture(view.image)
        yield Picture(staged(view.image, backdrop.image if backdrop else view.image, chance))


def chunks(things: Iterable[Each]) -> Iterator[list[Each]]:
    remaining = iter(things)
    while chunk := list(islice(remaining, PIECE_SECONDS)):
        yield chunk
