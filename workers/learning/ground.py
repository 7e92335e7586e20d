"""Where the reviewed material lies among one encoder's embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from typing import Self

import numpy as np

from workers.picture import Vectors

STYLE_WIDTH = 192
"""A text's embedding starts with so many numbers for its language and manner, which tell sources apart."""

_GROUP = 10
"""About how many embeddings share a centre."""
_MOST_GROUPS = 64
_SMALLEST_GROUP = 3
"""The centre of fewer would give away the embedding of an item that may be erased one day."""
_LEAST_SPREAD = {"clip": 0.1, "siglip": 0.1, "text": 0.005}
"""That of copies of one picture or text."""


@dataclass(frozen=True, eq=False)
class Ground:
    middle: Vectors
    centres: Vectors
    """Of groups of pictures, or of texts' styles."""
    spread: float
    """The squared distance to its nearest centre that is to be expected of more such material."""

    @classmethod
    def under(cls, encoder: str, embeddings: Sequence[Vectors]) -> Self | None:
        from sklearn.cluster import KMeans

        distinct = np.unique(embeddings, axis=0)
        if (count := len(distinct)) < _SMALLEST_GROUP:
            return None
        wanted = min(max(count // _GROUP, 1), _MOST_GROUPS)
        groups = KMeans(wanted, random_state=0).fit(distinct[:, : STYLE_WIDTH if encoder == "text" else None])
        # Each centre was drawn towards its own members, so new material lies further out.
        spread = groups.inertia_ / count * (count + wanted) / (count - wanted)
        centres = groups.cluster_centers_[np.bincount(groups.labels_) >= _SMALLEST_GROUP]
        return cls(distinct.mean(axis=0), centres, max(spread, _LEAST_SPREAD[encoder]))

    def remoteness(self, embedding: Vectors) -> float:
        """About 1 for material like the reviewed, and more for other material."""
        offsets = self.centres - embedding[: self.centres.shape[1]]
        return float(np.square(offsets).sum(axis=1).min()) / self.spread

    def direction(self, embedding: Vectors) -> Vectors:
        """From the middle, at most 1 long."""
        offset: Vectors = embedding - self.middle
        return offset / sqrt(max(float(offset @ offset), self.spread))
