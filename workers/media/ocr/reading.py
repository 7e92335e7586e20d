"""The characters of a line of print. This is most of OCR's time, so it runs in int8, a line on each core."""

import string
import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from importlib.metadata import version
from itertools import product
from random import Random
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.cores import on_all_cores
from workers.encoders.network import Network
from workers.encoders.openvino import load_int8, quantise
from workers.media.ocr.networks import Pixels, read_network
from workers.picture import Vectors

if TYPE_CHECKING:
    from openvino import Model

_READER = "PP-OCRv6_rec_small.onnx"
_HEIGHT = 48
_LONGEST_LINE = 80  # in heights
_LEAST_CONFIDENCE = 0.6
_SURE_GAP = 0.65  # over a half, or rare letters such as ű are lost to gaps
_SMOOTHING = 0.5
# Only the large convolutions and the last layer are rounded. The rest cost little, and suffer more.
_KEPT_IN_FLOAT = (
    r"^Conv\.(5|10|13|16|19|24|27|32|35|40|43|46|51|56)$",  # depthwise
    r"^Conv\.(6|7|20|21|28|29|36|37|47|48|54|55)$",
    r"^MatMul\.(\d|10|11)$",
)
_LETTERS = string.ascii_letters + string.ascii_lowercase + string.digits + ".,      "
_INKS_AND_PAPERS = [("black", "white"), ("white", "black"), ("navy", "khaki"), ("white", "firebrick")]


class LineReader:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._one_page_at_a_time = threading.Lock()

    def read(self, lines: Sequence[Pixels]) -> list[str]:
        """A text for each line. It is empty where the network is unsure."""
        # Each change of width costs the network a millisecond.
        widest_first = sorted(range(len(lines)), key=lambda number: -_width(lines[number]))
        with self._one_page_at_a_time:
            texts = on_all_cores(self._read, [lines[number] for number in widest_first])
        return [texts[place] for place in np.argsort(widest_first)]

    def _read(self, line: Pixels) -> str:
        with self._network.lending(_fitted(line)) as (output,):  # megabytes, so it is read in place
            return self._text_of(output[0])

    def _text_of(self, likelihoods: Vectors) -> str:
        # A character lasts one step or several, and the first class stands for a gap.
        likelihoods[likelihoods[:, 0] < _SURE_GAP, 0] = 0
        likeliest = likelihoods.argmax(axis=1)
        (starts,) = np.nonzero(likeliest * np.diff(likeliest, prepend=0))
        if not len(starts) or likelihoods[starts, likeliest[starts]].mean() < _LEAST_CONFIDENCE:
            return ""
        return "".join(self._characters[number] for number in likeliest[starts]).strip()

    @cached_property
    def _characters(self) -> list[str]:
        """Only the original file lists them: a compiled network keeps no metadata."""
        listed = read_network(_READER).get_rt_info(["framework", "character"]).astype(str)
        return ["", *listed.splitlines(), " "]

    @cached_property
    def _network(self) -> Network:
        recipe: JsonValue = [version("rapidocr"), _READER, _SMOOTHING, *_KEPT_IN_FLOAT]
        return load_int8("ocr", recipe, _build, self._settings)


def _width(line: Pixels) -> int:
    """Lines get few different widths: OpenVINO compiles and keeps a kernel for each that it meets."""
    height, width, _ = line.shape
    return _HEIGHT * min(-(-width // height), _LONGEST_LINE)


def _fitted(line: Pixels) -> Pixels:
    return np.asarray(Image.fromarray(line).resize((_width(line), _HEIGHT), Image.Resampling.BICUBIC))[None]


def _build() -> "Model":
    samples = [_fitted(line) for line in _calibration_lines()]
    return quantise(read_network(_READER), samples, smoothing=_SMOOTHING, keep=_KEPT_IN_FLOAT)


def _calibration_lines() -> Iterator[Pixels]:
    """Drawn in Pillow's own font, so that every machine has the same."""
    chance = Random(0)
    for (ink, paper), height in product(_INKS_AND_PAPERS * 3, (12, 16, 24, 48)):
        text = "".join(chance.choices(_LETTERS, k=20))
        line = Image.new("RGB", (512, 64), paper)
        ImageDraw.Draw(line).text((8, 2), text, ink, ImageFont.load_default(48))
        yield np.asarray(line.resize((8 * height, height)))
