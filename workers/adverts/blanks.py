"""Blank pages, which no model is asked about: to a model they look like sparse adverts."""

import numpy as np
from PIL.Image import Image, Resampling
from PIL.ImageFilter import BoxBlur

_SIDE = 200
_RIM = 16  # holds the scanner's edge, punched holes and the page number
_INK = 16  # grey levels from a spot's surroundings; grain and print that shows through stay below it
MOST_INKED = 0.006


def is_blank(page: Image) -> bool:
    """Whether the page bears no more than a short line of small print, on paper of any colour."""
    small = page.resize((_SIDE, _SIDE), Resampling.BOX)
    marks = np.abs(np.asarray(small, np.int16) - np.asarray(small.filter(BoxBlur(6))))
    return bool((marks[_RIM:-_RIM, _RIM:-_RIM] > _INK).any(axis=2).mean() < MOST_INKED)
