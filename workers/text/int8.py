"""The network run by OpenVINO in int8."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.encoders.backbones import XLM_ROBERTA, folder
from workers.encoders.openvino import load_int8, quantise, weight_bits
from workers.learning.trained import digest
from workers.picture import Vectors
from workers.text.heads import MODEL
from workers.text.windows import Splitter, Tokens, padded

if TYPE_CHECKING:
    from openvino import Model

CALIBRATION = MODEL / "calibration.txt"
_SMOOTHING = 0.6
_KEPT_IN_FLOAT: tuple[str, ...] = ()


def recipe() -> dict[str, JsonValue]:
    return {
        "type": "int8",
        "weight_bits": weight_bits(),
        "smoothing": _SMOOTHING,
        "kept_in_float": list(_KEPT_IN_FLOAT),
        "calibration": digest(CALIBRATION),
    }


def load(adapter: Path, identity: JsonValue, settings: ModelSettings) -> Callable[[Tokens], Vectors]:
    model = load_int8("xlm-roberta", identity, lambda: _build(adapter, settings), settings)

    def run(tokens: Tokens) -> Vectors:
        # A request of its own for each call, so that threads may share the model.
        states: Vectors = model.create_infer_request().infer(tokens)[0]
        return states

    return run


def _build(adapter: Path, settings: ModelSettings) -> "Model":
    import openvino
    import torch

    from workers.text.network import load_network

    backbone = folder(XLM_ROBERTA, settings)
    splitter = Splitter(backbone)
    texts = CALIBRATION.read_text("utf-8").splitlines()
    windows = [window for text in texts for window in splitter.split(text)]
    model = openvino.convert_model(
        load_network(backbone, adapter), example_input=torch.from_numpy(padded(windows[:2])), input=[-1, -1]
    )
    return quantise(
        model, [padded([window]) for window in windows], smoothing=_SMOOTHING, keep=_KEPT_IN_FLOAT
    )
