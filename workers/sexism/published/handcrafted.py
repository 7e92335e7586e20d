"""Hand-crafted features of a picture: its texture, its colours and how much skin it shows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL.Image import Image, Resampling
from skimage.feature import canny, graycomatrix, graycoprops, hog, local_binary_pattern
from skimage.filters import laplace
from skimage.measure import shannon_entropy
from skimage.segmentation import felzenszwalb

from workers.picture import Vectors

_SIDE = 192

Pixels = NDArray[np.uint8]


def handcrafted(image: Image) -> Vectors:
    small = image.resize((_SIDE, _SIDE), Resampling.BICUBIC)
    grey, rgb, hsv, ycbcr = (np.asarray(small.convert(mode)) for mode in ("L", "RGB", "HSV", "YCbCr"))
    features = *_texture(grey), *_colour(rgb, hsv), _correlogram(rgb), _skin(ycbcr)
    return np.concatenate([np.ravel(feature) for feature in features], dtype=np.float32)


def _texture(grey: Pixels) -> list[ArrayLike]:
    neighbours = graycomatrix(grey // 16, [1, 4], [0, np.pi / 4, np.pi / 2, 3 * np.pi / 4], 16, normed=True)
    return [
        *(graycoprops(neighbours, name) for name in ("contrast", "homogeneity", "correlation")),
        [canny(grey).mean(), shannon_entropy(grey), laplace(grey).var()],
        _shares(local_binary_pattern(grey, 8, 1, "nri_uniform").astype(np.uint8), 59),
        hog(grey, pixels_per_cell=(16, 16), cells_per_block=(1, 1)),
    ]


def _colour(rgb: Pixels, hsv: Pixels) -> list[ArrayLike]:
    red, green, blue = channels = rgb.reshape(-1, 3).T.astype(np.float32)
    opponents = np.stack([red - green, (red + green) / 2 - blue])
    colourfulness = np.hypot(*opponents.std(axis=1)) + 0.3 * np.hypot(*opponents.mean(axis=1))
    regions = felzenszwalb(rgb[::2, ::2], scale=100).max() + 1
    hue, saturation, value = hsv.transpose(2, 0, 1)
    return [
        [*channels.mean(axis=1), *channels.std(axis=1), np.hypot(*opponents).var(), colourfulness, regions],
        _shares(hue // 32 * 4 + saturation // 128 * 2 + value // 128, 32),
    ]


def _correlogram(rgb: Pixels) -> ArrayLike:
    """For each of 64 colours, how often it is found again three pixels on."""
    colours = rgb // 64 @ np.array([16, 4, 1], np.uint8)
    here, there = colours[:-3, :-3], colours[3:, 3:]
    return np.bincount(here[here == there], minlength=64) / np.maximum(
        np.bincount(here.ravel(), minlength=64), 1
    )


def _skin(ycbcr: Pixels) -> ArrayLike:
    _, blue, red = ycbcr.transpose(2, 0, 1)
    return float(np.mean((blue >= 77) & (blue <= 127) & (red >= 133) & (red <= 173)))


def _shares(codes: NDArray[np.integer], count: int) -> ArrayLike:
    return np.bincount(codes.ravel(), minlength=count) / codes.size
