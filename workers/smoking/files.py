"""Labelled files as the pictures that the stream would see in them."""

from collections.abc import Iterator
from typing import NamedTuple

from PIL.Image import Image

from schemas.errors import UnreadableError, UsageError
from workers.learning.examples import Example
from workers.learning.material import image_of
from workers.media.kinds import sniff
from workers.media.video import Second, read_seconds


class View(NamedTuple):
    """A still, or a second of video."""

    image: Image
    start_s: float | None = None
    end_s: float | None = None


def is_video(example: Example) -> bool:
    try:
        return example.path is not None and sniff(example.path) == "segment"
    except UnreadableError as error:
        raise UsageError(f"{example.path}: {error}") from None


def views_of(example: Example) -> Iterator[View]:
    """A damaged second is left out, as it is not analysed."""
    if example.path is None or not is_video(example):
        yield View(image_of(example))
        return
    try:
        seconds = (each for each in read_seconds(example.path) if isinstance(each, Second))
        yield from (View(second.image, second.start_s, second.end_s) for second in seconds)
    except UnreadableError as error:
        raise UsageError(f"{example.path}: {error}") from None
