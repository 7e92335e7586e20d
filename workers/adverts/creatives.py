"""Recognising one creative across issues and scans.

An embedding cannot settle it: two adverts of one campaign lie closer than two scans of one advert. A page's
fingerprint holds its layout instead, as bits that Postgres can compare.
"""

import numpy as np
from PIL.Image import Image, Resampling

_SIDE = 64
_WAVES = 16
_PLACES = np.pi * (np.arange(_SIDE) + 0.5) / _SIDE
_COSINES = np.cos(np.outer(np.arange(_WAVES), _PLACES))
# Margins, page numbers and the scanner's edge differ between placements, so the rim counts for little.
_WINDOW = np.outer(np.sin(_PLACES), np.sin(_PLACES))


def fingerprint(page: Image) -> str:
    """The signs of the page's 256 coarsest cosine waves, as 64 hexadecimal digits."""
    grey = np.asarray(page.convert("L").resize((_SIDE, _SIDE), Resampling.BILINEAR), np.float64)
    waves = _COSINES @ ((grey - np.average(grey, weights=_WINDOW)) * _WINDOW) @ _COSINES.T
    return np.packbits(waves > 1e-6).tobytes().hex()
