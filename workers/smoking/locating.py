"""Where in a picture the smoking is: the patches without which its score would fall."""

from dataclasses import dataclass

import numpy as np
from PIL.Image import Image

from schemas.models import ModelSettings
from workers.encoders import Encoders, PatchEncoder
from workers.encoders.patches import GRID
from workers.learning.heads import Head, Numbers
from workers.picture import Picture, Vectors
from workers.smoking.heads import SMOKING, load_heads

ZOOM = 0.5
"""A close-up's side, as a part of the picture's shorter one."""
_PART_OF_PEAK = 0.25


@dataclass(frozen=True)
class Box:
    """In fractions of the picture's width and height."""

    left: float
    top: float
    right: float
    bottom: float

    def crop(self, image: Image) -> Image:
        width, height = image.size
        left, top = min(round(self.left * width), width - 1), min(round(self.top * height), height - 1)
        right, bottom = max(round(self.right * width), left + 1), max(round(self.bottom * height), top + 1)
        return image.crop((left, top, right, bottom))


def locate(encoders: Encoders, settings: ModelSettings, image: Image) -> Box:
    """Box what speaks most for smoking. Any picture gets a box, so ask only about flagged ones."""
    from scipy import ndimage

    (patches,) = encoders.siglip.patches([Picture(image.convert("RGB"))])
    evidence = evidence_of(patches, encoders.siglip, load_heads(settings).confirm)
    regions, count = ndimage.label(evidence >= _PART_OF_PEAK * evidence.max(), np.ones((3, 3)))
    strongest = ndimage.sum_labels(evidence, regions, range(1, count + 1)).argmax()
    rows, columns = ndimage.find_objects(regions)[strongest]
    # An object reaches into patches that say little of it.
    edges = (columns.start - 0.5, rows.start - 0.5, columns.stop + 0.5, rows.stop + 0.5)
    return Box(*(min(max(edge / GRID, 0.0), 1.0) for edge in edges))


def close_up(image: Image, evidence: Numbers) -> Image:
    """A square around the patch that speaks most for smoking."""
    row, column = divmod(int(evidence.argmax()), GRID)
    width, height = (ZOOM * min(image.size) / side for side in image.size)
    left = min(max((column + 0.5) / GRID - width / 2, 0), 1 - width)
    top = min(max((row + 0.5) / GRID - height / 2, 0), 1 - height)
    return Box(left, top, left + width, top + height).crop(image)


def evidence_of(patches: Vectors, siglip: PatchEncoder, head: Head) -> Numbers:
    """By row and column, how far the log-odds of smoking fall without that patch."""
    odds = head.log_odds(siglip.leaving_out_each(patches), SMOKING)
    falls: Numbers = np.maximum(odds[0] - odds[1:], 0).reshape(GRID, GRID)
    return falls
