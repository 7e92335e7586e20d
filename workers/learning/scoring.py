"""Labelled files as cases: each is scored and embedded once, as the stream would do it."""

import hashlib
from collections.abc import Iterator, Sequence

from schemas.detections import Detection
from schemas.values import Task
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Embedding
from workers.learning.cases import Case
from workers.learning.examples import Example
from workers.learning.lessons import features_of
from workers.learning.material import batches, image_of, labels_of
from workers.picture import Picture
from workers.sexism.training import content_of
from workers.smoking.training import chunks, labelled_views

Scored = tuple[int, Detection, Sequence[Embedding], bool]
"""The example's number, an answer, the embeddings behind it, and the label."""


def cases_of(
    task: Task, examples: Sequence[Example], detectors: Detectors, feed: str | None
) -> Iterator[Case]:
    labels_of(examples)
    score = {"advert": _pages, "sexism": _posts, "smoking": _pictures}[task]
    for batch in batches(examples):
        for number, detection, embeddings, label in score(batch, detectors):
            vectors = {each.encoder.partition("-")[0]: [each.vector] for each in embeddings}
            yield Case(_name(batch[number]), feed, detection, features_of(vectors), label)


def _name(example: Example) -> str:
    """The same in a later training from any working folder, and no use for reading the text."""
    place = example.path and example.path.resolve(), example.columns.get("page"), example.text
    return hashlib.sha256(repr(place).encode()).hexdigest()[:32]


def _pages(examples: Sequence[Example], detectors: Detectors) -> Iterator[Scored]:
    pages = [Picture(image_of(example)) for example in examples]
    for number, (found,) in enumerate(detectors.advert.detect(pages)):
        yield number, found, detectors.embeddings(pages[number]), bool(examples[number].label)


def _posts(examples: Sequence[Example], detectors: Detectors) -> Iterator[Scored]:
    posts = [content_of(example, detectors.ocr) for example in examples]
    for number, (post, (found,)) in enumerate(zip(posts, detectors.sexism.detect(posts), strict=True)):
        seen = [each for picture in post.pictures for each in detectors.embeddings(picture)]
        yield (
            number,
            found,
            [*seen, *detectors.text_embeddings(post.passages[0])],
            bool(examples[number].label),
        )


def _pictures(examples: Sequence[Example], detectors: Detectors) -> Iterator[Scored]:
    for number, example in enumerate(examples):
        for views in chunks(labelled_views([example])):
            clip = [Picture(view.image) for view, _ in views]
            for (view, label), picture, found in zip(
                views, clip, *detectors.smoking.detect([clip]), strict=True
            ):
                yield (
                    number,
                    found.model_copy(update={"start_s": view.start_s}),
                    detectors.embeddings(picture),
                    label,
                )
