"""Recognising one creative across issues and scans.

An embedding cannot settle it: two adverts of one campaign lie closer than two scans of one advert. So the
embedding only finds candidates. Their fingerprints are then laid over each other, and must agree everywhere.
"""

import io

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from workers.picture import Picture

CANDIDATE_DISTANCE = 0.3
"""The cosine distance between CLIP embeddings within which another scan of a page is looked for."""

_SIDE = 320
_MARGIN = 16  # page numbers and the scanner's edge differ between placements
_LEAST_OVERLAP = 0.7
_LEAST_CORRELATION = 0.8
_WINDOW = 7
_NOISE = 1.0  # marks fainter than the average of their page count for little
_MOST_DISAGREEMENT = 0.15

Grey = NDArray[np.float32]


def fingerprint(picture: Picture) -> bytes:
    """A grey thumbnail of about 20 kB. It shows the page, so it must be erased with it."""
    thumbnail = io.BytesIO()
    grey = picture.image.convert("L").resize((_SIDE, _SIDE), Image.Resampling.LANCZOS)
    grey.save(thumbnail, "JPEG", quality=75, optimize=True)
    return thumbnail.getvalue()


def same_creative(one: bytes, other: bytes) -> bool:
    """Whether two fingerprints show one advert. In doubt they do not. Their order does not matter."""
    if one == other:
        return True
    fixed, moving = (np.asarray(Image.open(io.BytesIO(data)), np.float32) for data in sorted((one, other)))
    warp = _align(fixed, moving)
    return warp is not None and _disagreement(fixed, moving, warp) < _MOST_DISAGREEMENT


def _align(fixed: Grey, moving: Grey) -> Grey | None:
    """The affine map that lays one page over the other, refined from coarse to fine."""
    warp = np.eye(2, 3, dtype=np.float32)
    enough = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 30, 1e-4)
    for shrink in (8, 4, 2):
        side, margin = _SIDE // shrink, _MARGIN // shrink
        small = [cv2.resize(page, (side, side), interpolation=cv2.INTER_AREA) for page in (fixed, moving)]
        inside = np.pad(np.ones((side - 2 * margin,) * 2, np.uint8), margin)
        warp[:, 2] *= 2
        try:
            correlation, warp = cv2.findTransformECC(*small, warp, cv2.MOTION_AFFINE, enough, inside, 5)
        except cv2.error:  # how it says that the pages have nothing in common
            return None
    warp[:, 2] *= 2
    return warp if correlation > _LEAST_CORRELATION else None


def _disagreement(fixed: Grey, moving: Grey, warp: Grey) -> float:
    """How much the most different spot differs: 0 for the same marks, near 1 for unrelated ones."""

    def move(page: Grey) -> Grey:
        return np.asarray(
            cv2.warpAffine(page, warp, page.shape, flags=cv2.WARP_INVERSE_MAP | cv2.INTER_CUBIC)
        )

    inside = np.pad(np.ones((_SIDE - 2 * _MARGIN,) * 2, np.float32), _MARGIN)
    shared = inside * move(inside) > 0.5
    if shared.mean() < _LEAST_OVERLAP * inside.mean():
        return 1
    one, other = _marks(fixed, shared), _marks(move(moving), shared)
    difference, strength = (
        cv2.blur(energy, (_WINDOW, _WINDOW)) for energy in ((one - other) ** 2, one**2 + other**2)
    )
    return float((difference / (strength + _NOISE)).max())


def _marks(page: Grey, shared: NDArray[np.bool_]) -> Grey:
    """Edges and letters, without the paper's tone, the scanner's contrast or its grain."""
    marks = (cv2.GaussianBlur(page, (0, 0), 1.0) - cv2.GaussianBlur(page, (0, 0), 3)) * shared
    return np.asarray(marks / (marks.std() + 1), np.float32)
