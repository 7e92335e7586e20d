"""A picture on its way through the detectors."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image

Vectors = NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Picture:
    """Upright RGB pixels, with each embedding made of them so far, so that none is made twice."""

    image: Image
    embeddings: dict[str, Vectors] = field(default_factory=dict)
