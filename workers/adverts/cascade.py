"""The default method: CLIP looks at every page, and SigLIP2 only at those that may be adverts."""

from collections.abc import Sequence

import numpy as np
from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.adverts.heads import head_file
from workers.encoders import Encoders
from workers.learning.heads import Head, Numbers
from workers.learning.trained import digest
from workers.picture import Picture

CANDIDATE = -2.0
"""The log odds below which CLIP alone rules a page out."""
SIGLIP_SHARE = 0.7
"""Of a candidate's log odds. The rest is CLIP's, whose mistakes are different ones."""


class Cascade:
    def __init__(self, encoders: Encoders, settings: ModelSettings) -> None:
        files = head_file("clip", settings), head_file("siglip", settings)
        self._encoders = encoders
        self._clip, self._siglip = map(Head.load, files)
        self.recipe: dict[str, JsonValue] = {
            "clip": encoders.clip.recipe,
            "heads": [digest(path) for path in files],
            "candidate": CANDIDATE,
            "siglip_share": SIGLIP_SHARE,
        }

    def log_odds(self, pages: Sequence[Picture]) -> Numbers:
        odds = self._clip.log_odds(self._encoders.clip.embed(pages), "advert")
        candidates = np.flatnonzero(odds >= CANDIDATE).tolist()
        second = self._siglip.log_odds(self._encoders.siglip.embed([pages[i] for i in candidates]), "advert")
        odds[candidates] += SIGLIP_SHARE * (second - odds[candidates])
        return odds
