"""The part of a picture that draws the eye."""

import numpy as np
from PIL.Image import Image, Resampling

_GRID = 64
_KEPT = (0.15, 0.85)
_LEAST_SIDE = 0.4


def salient_region(image: Image) -> Image:
    """Crop to the middle of the contrast between centres and their surrounds, after Itti and Koch (2001).

    Colour counts for more than brightness, and fine detail for nothing, so print draws the crop less than
    a figure does.
    """
    from scipy.ndimage import gaussian_filter

    small = np.asarray(image.resize((_GRID, _GRID), Resampling.BOX), np.float32)
    red, green, blue = small.transpose(2, 0, 1)
    channels = np.stack([small.mean(axis=2) / 2, red - green, blue - (red + green) / 2])
    contrast = gaussian_filter(channels, 2, axes=(1, 2)) - gaussian_filter(channels, 16, axes=(1, 2))
    salience = (contrast**2).sum(axis=0) + 1e-3
    left, right = _middle(salience.sum(axis=0), image.width)
    top, bottom = _middle(salience.sum(axis=1), image.height)
    return image.crop((left, top, right, bottom))


def _middle(profile: np.ndarray, side: int) -> tuple[int, int]:
    start, end = np.searchsorted(profile.cumsum() / profile.sum(), _KEPT) / _GRID
    length = max(end - start, _LEAST_SIDE)
    start = np.clip((start + end - length) / 2, 0, 1 - length)
    return int(start * side), min(side, int((start + length) * side) + 1)
