"""`mediawatch train sexism` and `mediawatch evaluate sexism`."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from schemas.detections import Detection
from schemas.errors import UsageError
from schemas.models import ModelSettings
from schemas.values import Frozen
from workers.encoders import Encoders
from workers.learning.examples import Example
from workers.learning.heads import Head, prompted, read_prompts
from workers.learning.learner import Notes
from workers.learning.material import batches, image_of, labels_of
from workers.media.ocr import Ocr
from workers.picture import Picture
from workers.sexism import Content, sexism_detector
from workers.sexism.fitting import fit_to_false_flags, fit_to_labels
from workers.sexism.fusion import Fusion
from workers.sexism.heads import file_name, head_file
from workers.sexism.pictures import PictureHeads, Views, embed_salient
from workers.text import Passage, TextReader
from workers.text.passage import FORMS


class Options(Frozen):
    pictures: Path | None = None
    """Prompts for each form and for harmless pictures, to start from in place of the present heads."""
    false_flags: float = Field(0.001, gt=0, le=0.1)
    """The share of harmless pictures to flag, when there are no sexist ones to learn from."""
    features: Literal["handcrafted", "deep", "salient"] = "deep"
    """What the published method's SVM works on."""
    cnn: str = "resnet50.a1_in1k"
    """The timm network that gives the published method's deep features."""


def detect(examples: Sequence[Example], settings: ModelSettings) -> Iterator[list[Detection]]:
    """An example is read as a post: its text, its picture, and the words in that picture."""
    detector, ocr = sexism_detector(Encoders(settings), TextReader(settings), settings), Ocr(settings)
    for batch in batches(examples):
        yield from detector.detect([content_of(example, ocr) for example in batch])


def train(examples: Sequence[Example], settings: ModelSettings, options: Options, folder: Path) -> Notes:
    pictured = [example for example in examples if example.path]
    if settings.sexism == "published":
        return _train_published(examples, pictured, settings, options, folder)
    if len(pictured) < len(examples) or not examples:
        raise UsageError(
            "this trains the picture heads, so each example needs a picture; to train the text model,"
            " run `mediawatch train tobacco_term --set sexism_data=FOLDER`"
        )
    _train_heads(examples, settings, options, folder)
    Fusion().save(folder)  # One that was learnt weighs the scores of the old heads.
    return {"pictures": str(len(examples))}


def content_of(example: Example, ocr: Ocr) -> Content:
    pictures = [Picture(image_of(example))] if example.path else []
    seen = [ocr.read(image_of(example, side=ocr.SIDE))] if example.path else []
    return Content(pictures, [Passage("\n\n".join(filter(None, [example.text, *seen])))])


def _train_heads(
    examples: Sequence[Example], settings: ModelSettings, options: Options, folder: Path
) -> None:
    encoders, labels = Encoders(settings), labels_of(examples)
    if options.pictures:
        heads, form = _prompted(options.pictures, encoders)
        form.save(folder / file_name("form"))
    else:
        heads = PictureHeads(Head.load(head_file("clip", settings)), Head.load(head_file("siglip", settings)))
    parts = [_views(batch, encoders) for batch in batches(examples)]
    views = Views(*map(np.concatenate, zip(*parts, strict=True)))
    sets = [example.columns["set"] for example in examples]
    if labels.any():
        heads = fit_to_labels(heads, views, labels, sets, TextReader(settings).threshold)
    else:
        heads = fit_to_false_flags(heads, views, sets, options.false_flags)
    heads.clip.save(folder / file_name("clip"))
    heads.siglip.save(folder / file_name("siglip"))


def _views(examples: Sequence[Example], encoders: Encoders) -> Views:
    pictures = [Picture(image_of(example)) for example in examples]
    return Views(
        encoders.clip.embed(pictures), encoders.siglip.embed(pictures), embed_salient(encoders, pictures)
    )


def _prompted(path: Path, encoders: Encoders) -> tuple[PictureHeads, Head]:
    prompts = read_prompts(path)
    if set(prompts) != {*FORMS, "harmless"}:
        raise UsageError(f"{path}: needs the lists {', '.join(FORMS)} and harmless, and no others")
    harmless = prompts.pop("harmless")
    both = {"harmless": harmless, "sexist": [prompt for own in prompts.values() for prompt in own]}
    heads = PictureHeads(
        *(prompted(both, encoder.embed_prompts) for encoder in (encoders.clip, encoders.siglip))
    )
    return heads, prompted(prompts, encoders.siglip.embed_prompts)


def _train_published(
    examples: Sequence[Example],
    pictured: Sequence[Example],
    settings: ModelSettings,
    options: Options,
    folder: Path,
) -> Notes:
    """As in the paper, the text model learns from posts, and not from the adverts' own words."""
    from workers.sexism.published.ngrams import train_ngrams
    from workers.sexism.published.svm import Extractor, train_svm

    posts = [example for example in examples if not example.path]
    notes: Notes = {}
    if posts or not pictured:
        train_ngrams([post.text or "" for post in posts], labels_of(posts), folder)
    if pictured:
        extractor = Extractor(options.cnn, settings)
        notes = train_svm(map(image_of, pictured), labels_of(pictured), extractor, options.features, folder)
    return {"texts": str(len(posts)), "pictures": str(len(pictured)), **notes}
