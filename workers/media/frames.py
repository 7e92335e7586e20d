"""Turn a decoded frame into the picture that a viewer sees."""

import numpy as np
from av.video.frame import VideoFrame
from av.video.reformatter import Interpolation, VideoReformatter
from numpy.typing import NDArray
from PIL import Image

from workers.media.sizes import reduced

_BLACK = 20
"""No pixel of a bar is brighter, compression noise included."""
_THINNEST_BAR, _THICKEST_BAR = 0.03, 0.36
"""As parts of the frame. An upright phone video in a wide frame has bars of 0.342."""
_UNEVENNESS = 0.02


class FramePainter:
    """Makes upright RGB pictures with square pixels and no black bars, their short side at most `side`."""

    def __init__(self, pixel_shape: float, side: int | None) -> None:
        self._pixel_shape = min(max(pixel_shape, 1 / 4), 4)
        self._side = side
        self._scaler = VideoReformatter()

    def paint(self, frame: VideoFrame) -> Image.Image:
        width, height = reduced(self._side, frame.width * self._pixel_shape, frame.height)
        rgb = self._scaler.reformat(
            frame, width, height, "rgb24", interpolation=Interpolation.AREA, threads=1
        )
        pixels = rgb.to_ndarray()
        image = Image.frombuffer(
            "RGB", (width, height), rgb.planes[0], "raw", "RGB", rgb.planes[0].line_size, 1
        )
        top, left = _bar(pixels), _bar(pixels.swapaxes(0, 1))
        if top or left:
            image = image.crop((left, top, width - left, height - top))
        return image.rotate(frame.rotation, expand=True) if frame.rotation else image


def _bar(pixels: NDArray[np.generic]) -> int:
    """Rows to drop at both ends. Only black bars of about equal width count, so a dark scene stays whole."""
    thinnest = max(1, int(len(pixels) * _THINNEST_BAR))
    if pixels[:thinnest].max() > _BLACK or pixels[-thinnest:].max() > _BLACK:
        return 0
    is_lit = pixels.max(axis=(1, 2)) > _BLACK
    thin, thick = sorted((int(is_lit.argmax()), int(is_lit[::-1].argmax())))
    return thin if thick - thin <= len(pixels) * _UNEVENNESS and thick <= len(pixels) * _THICKEST_BAR else 0
