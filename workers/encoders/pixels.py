"""From pictures to the pixels that both image encoders take."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image, Resampling

from workers.cores import on_all_cores
from workers.picture import Vectors

SIDE = 224
PREPROCESSING = f"squash to {SIDE}, bicubic"

Pixels = NDArray[np.uint8]
"""Pictures by rows by columns by RGB."""


def squash(images: Sequence[Image]) -> Pixels:
    """Resize without cropping: a centre crop would cut people off the sides of a wide frame."""
    return np.stack(
        on_all_cores(lambda image: np.asarray(image.resize((SIDE, SIDE), Resampling.BICUBIC)), images)
    )


class Backend(Protocol):
    """An image tower, loaded and ready to run."""

    batch_size: int
    """How many pictures it is best given at once."""

    def encode(self, pixels: Pixels, outputs: int = 1) -> list[Vectors]:
        """The tower's first outputs, each with a row for each picture. Blocks while the model runs."""
        ...
