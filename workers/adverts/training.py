"""`mediawatch train advert` and `mediawatch evaluate advert`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import PositiveInt

from schemas.detections import Detection
from schemas.errors import UsageError
from schemas.models import ModelSettings
from schemas.values import Frozen
from workers.adverts import advert_detector
from workers.adverts.heads import Name, file_name, head_file
from workers.adverts.published import thumbnail, train_published
from workers.encoders import Encoders, ImageEncoder
from workers.learning.examples import Example
from workers.learning.heads import Head, prompted, read_prompts
from workers.learning.learner import Notes
from workers.learning.material import batches, image_of, labels_of, require_both
from workers.learning.refitting import refitted
from workers.picture import Picture

FREEDOM = 2.0
"""How far labels may move a head. More fits their source better, and other sources worse."""
_SOFTENING = 0.5  # so that several prompts that fit a page outweigh the one that fits best
_CLASSES = ("editorial", "advert")


class Options(Frozen):
    pages: Path | None = None
    """Prompts for adverts and other pages, to start from in place of the present heads."""
    industries: Path | None = None
    """The industries, each with its prompts."""
    sources: Path | None = None
    """The source types, each with its prompts."""
    hidden: PositiveInt = 128
    """Hidden units of the published network."""


def detect(examples: Sequence[Example], settings: ModelSettings) -> Iterator[list[Detection]]:
    detector = advert_detector(Encoders(settings), settings)
    for batch in batches(examples):
        yield from detector.detect([Picture(image_of(example)) for example in batch])


def train(examples: Sequence[Example], settings: ModelSettings, options: Options, folder: Path) -> Notes:
    if settings.advert == "published":
        labels = labels_of(examples)
        return train_published(
            [thumbnail(image_of(each)) for each in examples], labels, options.hidden, folder
        )
    if not (examples or options.pages or options.industries or options.sources):
        raise UsageError("there is nothing to learn from; give labelled pages, or --set industries=FILE")
    encoders = Encoders(settings)
    heads = _page_heads(examples, encoders, settings, options.pages) if examples or options.pages else {}
    if options.industries:
        industries = read_prompts(options.industries)
        heads["industry"] = prompted(industries, encoders.siglip.embed_prompts, ["an advertisement for {}"])
    if options.sources:
        heads["source"] = prompted(read_prompts(options.sources), encoders.siglip.embed_prompts)
    for name, head in heads.items():
        head.save(folder / file_name(name))
    return {"pages": str(len(examples))}


def _page_heads(
    examples: Sequence[Example], encoders: Encoders, settings: ModelSettings, prompts: Path | None
) -> dict[Name, Head]:
    labels = labels_of(examples)
    if examples:
        require_both(labels, 5, "pages")
    both: dict[Name, ImageEncoder] = {"clip": encoders.clip, "siglip": encoders.siglip}
    heads = {
        name: _prompted(prompts, encoder) if prompts else Head.load(head_file(name, settings))
        for name, encoder in both.items()
    }
    sets = [example.columns["set"] for example in examples]
    for name, encoder in both.items() if examples else ():
        vectors = [encoder.embed([Picture(image_of(each)) for each in batch]) for batch in batches(examples)]
        heads[name] = refitted(heads[name], np.concatenate(vectors), labels, sets, FREEDOM)
    return heads


def _prompted(path: Path, encoder: ImageEncoder) -> Head:
    prompts = read_prompts(path)
    if set(prompts) != set(_CLASSES):
        raise UsageError(f"{path}: needs the two lists `advert` and `editorial`, and no others")
    head = prompted({name: prompts[name] for name in _CLASSES}, encoder.embed_prompts)
    return replace(head, prompts=_SOFTENING * head.prompts)
