"""An image tower run by OpenVINO in int8."""

from math import ceil
from typing import TYPE_CHECKING

import numpy as np
from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.cores import on_all_cores
from workers.encoders.backbones import CLIP, SIGLIP, Backbone
from workers.encoders.openvino import convert, load_int8, quantise, weight_bits
from workers.encoders.pixels import Pixels
from workers.picture import Vectors

if TYPE_CHECKING:
    from openvino import Model

_PICTURES_PER_CORE = 10
_PICTURES_PER_CALL = {CLIP: 10, SIGLIP: 2}
"""About 500 patches. More are no faster, and take more memory."""
_SMOOTHING = {CLIP: 0.4, SIGLIP: 0.5}
_LAYOUT = {CLIP: "lean 1", SIGLIP: "lean 2"}
"""Names the arrangement in lean_towers.py, whose every change moves the rounding."""


def int8_recipe(backbone: Backbone) -> dict[str, JsonValue]:
    return {
        "type": "int8",
        "weight_bits": weight_bits(),
        "smoothing": _SMOOTHING[backbone],
        "layout": _LAYOUT[backbone],
    }


class Int8Backend:
    def __init__(self, backbone: Backbone, settings: ModelSettings) -> None:
        recipe: JsonValue = [str(backbone), int8_recipe(backbone)]
        name = backbone.name.split("/")[1].replace(".", "-")
        self._network = load_int8(name, recipe, lambda: _build(backbone, settings), settings)
        self._per_call = _PICTURES_PER_CALL[backbone]
        self.batch_size = _PICTURES_PER_CORE * self._network.at_once

    def encode(self, pixels: Pixels, outputs: int = 1) -> list[Vectors]:
        cores = self._network.at_once
        calls = cores * ceil(len(pixels) / self._per_call / cores)
        shares = on_all_cores(self._network, np.array_split(pixels, min(calls, len(pixels))))
        return [np.concatenate([share[number] for share in shares]) for number in range(outputs)]


def _build(backbone: Backbone, settings: ModelSettings) -> "Model":
    import torch

    from workers.encoders.calibration import calibration_pixels
    from workers.encoders.lean_towers import LeanClip, LeanSiglip
    from workers.encoders.towers import load_model

    pixels = calibration_pixels()
    tower = (LeanClip if backbone == CLIP else LeanSiglip)(load_model(backbone, settings))
    model = convert(tower, torch.from_numpy(pixels[:2]), free_axes=[0])
    return quantise(model, list(pixels[:, None]), smoothing=_SMOOTHING[backbone], keep=["^matmul"])
