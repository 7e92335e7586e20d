"""Turn a decoded frame into the picture that a viewer sees."""

from typing import NamedTuple

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from workers.media.sizes import reduced

_BLACK = 20
"""No pixel of a bar is brighter, compression noise included."""
_THINNEST_BAR, _THICKEST_BAR = 0.03, 0.36
"""As parts of the frame. An upright phone video in a wide frame has bars of 0.342."""
_UNEVENNESS = 0.02
_ODDEST_PIXEL = 4


class Decoded(NamedTuple):
    frame: VideoFrame
    pixel_shape: float
    """A pixel's width over its height."""


class FramePainter:
    """Makes upright RGB pictures with square pixels and no black bars, their short side at most `side`."""

    def __init__(self, side: int | None) -> None:
        self._side = side
        self._scaler, self._converter = VideoReformatter(), VideoReformatter()

    def paint(self, decoded: Decoded) -> Image.Image:
        frame = decoded.frame
        pixel_shape = min(max(decoded.pixel_shape, 1 / _ODDEST_PIXEL), _ODDEST_PIXEL)
        width, height = reduced(self._side, frame.width * pixel_shape, frame.height)
        # In two steps, the commonest format takes a third of the time.
        between = "yuv420p" if frame.format.name == "yuv420p" else "rgb24"
        small = self._scaler.reformat(frame, width, height, between, interpolation="AREA", threads=1)
        pixels = self._converter.reformat(small, format="rgb24", threads=1).to_ndarray()
        top, left = _bar(pixels), _bar(pixels.swapaxes(0, 1))
        image = Image.fromarray(pixels[top : height - top, left : width - left])
        return image.rotate(frame.rotation, expand=True) if frame.rotation else image


def _bar(pixels: NDArray[np.generic]) -> int:
    """Rows to drop at both ends. Only black bars of about equal width count, so a dark scene stays whole."""
    thinnest = max(1, int(len(pixels) * _THINNEST_BAR))
    if pixels[:thinnest].max() > _BLACK or pixels[-thinnest:].max() > _BLACK:
        return 0
    is_lit = pixels.max(axis=(1, 2)) > _BLACK
    thin, thick = sorted((int(is_lit.argmax()), int(is_lit[::-1].argmax())))
    return thin if thick - thin <= len(pixels) * _UNEVENNESS and thick <= len(pixels) * _THICKEST_BAR else 0
