"""The printed text of a picture, in paragraphs."""

from functools import cached_property
from importlib.metadata import version
from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray
from PIL.Image import Image, Resampling, Transpose, fromarray
from pydantic import JsonValue

import workers.encoders.openvino  # noqa: F401  (switches OpenVINO's telemetry off)
from schemas.models import ModelSettings
from workers.cores import usable_cores
from workers.media.paragraphs import Line, paragraphs

if TYPE_CHECKING:
    from rapidocr import RapidOCR

# These ship in rapidocr's wheel. Naming their files keeps it from downloading any.
_MODELS = {
    "Det": "PP-OCRv6_det_small.onnx",
    "Cls": "ch_ppocr_mobile_v2.0_cls_mobile.onnx",
    "Rec": "PP-OCRv6_rec_small.onnx",
}
_FINDING_PIXELS = 800_000  # lines are found on a smaller copy, and then read at full size
_FINDING_STEP = 32  # the finder's sides are multiples of this
_LONGEST_SIDE = 16_000  # OpenCV cuts lines out of nothing over 32,767
_LINE_HEIGHT = 48
_LONGEST_LINE = 80  # in heights
_LEAST_CONFIDENCE = 0.6
_VOTING_LINES = 8

Pixels = NDArray[np.uint8]
Boxes = NDArray[np.float32]
"""Lines by corners by x and y."""


class Ocr:
    """Reads Latin, Greek, Chinese and Japanese script. Loads on first use, and serves one thread."""

    SIDE = 1200
    """The short side that makes a magazine's body text legible."""

    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings

    @property
    def recipe(self) -> dict[str, JsonValue]:
        return {"rapidocr": version("rapidocr"), "models": list(_MODELS.values()), "side": self.SIDE}

    def read(self, image: Image) -> str:
        """One paragraph a line, whichever way up the page lies. Empty when there is no text."""
        image = image.reduce(-(-max(image.size) // _LONGEST_SIDE)).convert("RGB")
        boxes = self._find(image)
        if _lie_sideways(boxes):
            image = image.transpose(Transpose.ROTATE_90)
            boxes = self._find(image)
        if self._hang_upside_down(image, boxes):
            image = image.transpose(Transpose.ROTATE_180)
            boxes = self._find(image)
        return "\n".join(paragraphs(self._read_lines(image, boxes)))

    def _find(self, image: Image) -> Boxes:
        scale = min(1, (_FINDING_PIXELS / image.width / image.height) ** 0.5)
        width, height = (max(1, round(side * scale / _FINDING_STEP)) * _FINDING_STEP for side in image.size)
        boxes = self._engine(image.resize((width, height), Resampling.BILINEAR)).boxes
        found = np.array([] if boxes is None else boxes).reshape(-1, 4, 2)
        return np.asarray(found * (image.width / width, image.height / height), np.float32)

    def _hang_upside_down(self, image: Image, boxes: Boxes) -> bool:
        """The longest lines vote: asked line by line, the classifier overturns some on an upright page."""
        if not len(boxes):
            return False
        longest = boxes[np.argsort(-np.ptp(boxes[..., 0], axis=1))[:_VOTING_LINES]]
        _, turns = self._engine.cls_and_rotate(self._cut(image, longest))
        return bool(sum(turn == "180" and sure > 0.9 for turn, sure in turns.cls_res) > len(longest) / 2)

    def _read_lines(self, image: Image, boxes: Boxes) -> list[Line]:
        if not len(boxes):
            return []
        read = self._engine.recognize_txt([_fit_to_reader(line) for line in self._cut(image, boxes)])
        return [
            Line(text.strip(), *box.min(axis=0), *box.max(axis=0))
            for box, text, confidence in zip(_level(boxes), read.txts, read.scores, strict=True)
            if confidence >= _LEAST_CONFIDENCE and any(character.isalnum() for character in text)
        ]

    def _cut(self, image: Image, boxes: Boxes) -> list[Pixels]:
        blue_first = np.frombuffer(image.tobytes("raw", "BGR"), np.uint8).reshape(image.height, -1, 3)
        return list(self._engine.crop_text_regions(blue_first, boxes))

    @cached_property
    def _engine(self) -> "RapidOCR":
        from rapidocr import EngineType, RapidOCR

        return RapidOCR(
            params={
                **{f"{step}.engine_type": EngineType.OPENVINO for step in _MODELS},
                **{
                    f"{step}.model_path": str(files("rapidocr") / "models" / _MODELS[step])
                    for step in _MODELS
                },
                "EngineConfig.openvino.inference_num_threads": self._settings.threads or usable_cores(),
                "EngineConfig.openvino.enable_cpu_pinning": False,
                "Global.log_level": "error",
                # Calling the engine only finds lines, in the picture as it is given.
                "Global.use_cls": False,
                "Global.use_rec": False,
                "Global.use_preprocess_img": False,
                "Global.use_vertical_padding": False,
                "Det.limit_type": "max",
                "Det.limit_side_len": 2 * _LONGEST_SIDE,
                # No line is padded to the width of another.
                "Rec.rec_batch_num": 1,
                "Rec.rec_img_shape": [3, _LINE_HEIGHT, _LINE_HEIGHT],
            }
        )


def _lie_sideways(boxes: Boxes) -> bool:
    widths, heights = np.ptp(boxes, axis=1).T
    return bool(heights[heights > 2 * widths].sum() > widths[widths > 2 * heights].sum())


def _level(boxes: Boxes) -> Boxes:
    """Undo the slant of a page that was scanned askew."""
    across, down = (boxes[:, 1] - boxes[:, 0]).T
    slant = np.quantile(np.arctan2(down, across), 0.5, weights=np.hypot(down, across), method="inverted_cdf")
    return np.asarray(boxes @ [[np.cos(slant), -np.sin(slant)], [np.sin(slant), np.cos(slant)]], np.float32)


def _fit_to_reader(line: Pixels) -> Pixels:
    """Give lines few different widths: OpenVINO compiles and keeps a kernel for each that it meets."""
    height, width, _ = line.shape
    steps = min(-(-width // height), _LONGEST_LINE)
    return np.asarray(fromarray(line).resize((steps * _LINE_HEIGHT, _LINE_HEIGHT), Resampling.BICUBIC))
