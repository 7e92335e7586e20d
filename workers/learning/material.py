"""From labelled examples to what learners work on: pictures, labels and batches."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

from schemas.errors import UnreadableError, UsageError
from workers.learning.examples import Example
from workers.media.pages import count_pages, read_page

Labels = NDArray[np.bool_]

_BATCH = 32


def batches(examples: Sequence[Example]) -> Iterator[Sequence[Example]]:
    """Few enough at once that their pictures fit in memory."""
    return (examples[start : start + _BATCH] for start in range(0, len(examples), _BATCH))


def image_of(example: Example, **size: int) -> Image:
    """The example's picture, or the page that its `page` column names, as the stream would decode it."""
    if example.path is None:
        raise UsageError(f"{example.columns['set']}: a row names no picture; fill in its `path` column")
    page = example.columns.get("page", "")
    try:
        if not (page.isdecimal() or (not page and count_pages(example.path) == 1)):
            raise UnreadableError("a label is for one page; give its number, from 1, in a column `page`")
        return read_page(example.path, int(page or 1), **size).image
    except UnreadableError as error:
        raise UsageError(f"{example.path}: {error}") from None


def labels_of(examples: Sequence[Example]) -> Labels:
    for example in examples:
        if example.label is None:
            where = example.path or example.columns["set"]
            raise UsageError(f"{where}: an example has no label; write 1 or 0 in the column `label`")
    return np.array([example.label for example in examples], bool)


def require_both(labels: Labels, least: int, what: str) -> None:
    positive, negative = int(labels.sum()), int((~labels).sum())
    if min(positive, negative) < least:
        raise UsageError(
            f"training needs at least {least} positive and {least} negative {what};"
            f" there are {positive} and {negative}"
        )
