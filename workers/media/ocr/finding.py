"""Where a page's lines of print are, and which way up they lie."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from PIL import ImageOps
from PIL.Image import Image, Resampling, fromarray

from schemas.models import ModelSettings
from workers.encoders.network import Network
from workers.media.ocr.networks import Pixels, load_network

_FINDER = "PP-OCRv6_det_small.onnx"
_TURNER = "ch_ppocr_mobile_v2.0_cls_mobile.onnx"
_FINDING_PIXELS = 800_000  # lines are found on a smaller copy, and then read at full size
_FINDING_STEP = 32  # the finder's sides are multiples of this
_VOTING_LINES = 8
_VOTING_SIZE = (192, 48)
_CLEAR_VOTE = 0.35

Boxes = NDArray[np.float32]
"""Lines by corners by x and y."""


class LineFinder:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings

    def find(self, image: Image) -> Boxes:
        from rapidocr.ch_ppocr_det.utils import DBPostProcess

        scale = min(1, (_FINDING_PIXELS / image.width / image.height) ** 0.5)
        width, height = (max(1, round(side * scale / _FINDING_STEP)) * _FINDING_STEP for side in image.size)
        small = np.asarray(image.resize((width, height), Resampling.BILINEAR))
        [ink] = self._finder(small[None])
        boxes, _ = DBPostProcess(box_thresh=0.5, unclip_ratio=1.6, use_dilation=True)(ink, (height, width))
        return np.asarray(boxes.reshape(-1, 4, 2) * (image.width / width, image.height / height), np.float32)

    def hang_upside_down(self, image: Image, boxes: Boxes) -> bool:
        """The longest lines vote, both ways up: asked line by line, the classifier overturns good ones."""
        longest = cut(image, boxes[np.argsort(-np.ptp(boxes[..., 0], axis=1))[:_VOTING_LINES]])
        middles = [ImageOps.fit(fromarray(line), _VOTING_SIZE) for line in longest]
        votes = sum(self._upside_down(line) - self._upside_down(line.rotate(180)) for line in middles)
        return votes > _CLEAR_VOTE * len(longest)

    def _upside_down(self, line: Image) -> float:
        return float(self._turner(np.asarray(line)[None])[0][0, 1])

    @cached_property
    def _finder(self) -> Network:
        return load_network(_FINDER, self._settings)

    @cached_property
    def _turner(self) -> Network:
        return load_network(_TURNER, self._settings)


def cut(image: Image, boxes: Boxes) -> list[Pixels]:
    from rapidocr.utils.process_img import get_rotate_crop_image

    pixels = np.asarray(image)
    return [get_rotate_crop_image(pixels, box) for box in boxes]


def lie_sideways(boxes: Boxes) -> bool:
    widths, heights = np.ptp(boxes, axis=1).T
    return bool(heights[heights > 2 * widths].sum() > widths[widths > 2 * heights].sum())


def level(boxes: Boxes) -> Boxes:
    """Undo the slant of a page that was scanned askew."""
    across, down = (boxes[:, 1] - boxes[:, 0]).T
    slant = np.quantile(np.arctan2(down, across), 0.5, weights=np.hypot(down, across), method="inverted_cdf")
    return np.asarray(boxes @ [[np.cos(slant), -np.sin(slant)], [np.sin(slant), np.cos(slant)]], np.float32)
