"""The network run by OpenVINO in int8."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.encoders.backbones import XLM_ROBERTA, folder
from workers.encoders.openvino import convert, load_int8, quantise, weight_bits
from workers.learning.trained import digest
from workers.picture import Vectors
from workers.text.embeddings import Embeddings
from workers.text.heads import MODEL
from workers.text.windows import Splitter, padded

if TYPE_CHECKING:
    from openvino import Model

CALIBRATION = MODEL / "calibration.txt"
BATCH_TOKENS = 256
"""Enough to keep a core busy. Larger batches come in more sizes, and each is compiled when first met."""
_SMOOTHING = 0.6
_KEPT_IN_FLOAT = (".*scaled_dot_product_attention.*",)  # no slower, and nearer to full precision


def recipe() -> dict[str, JsonValue]:
    return {
        "type": "int8",
        "weight_bits": weight_bits(),
        "smoothing": _SMOOTHING,
        "kept_in_float": list(_KEPT_IN_FLOAT),
        "calibration": digest(CALIBRATION),
    }


def load(adapter: Path, identity: JsonValue, settings: ModelSettings) -> Callable[[Vectors], Vectors]:
    network = load_int8("xlm-roberta", identity, lambda: _build(adapter, settings), settings)
    return lambda embedded: network(embedded)[0]


def _build(adapter: Path, settings: ModelSettings) -> "Model":
    import torch

    from workers.text.network import load_network

    backbone = folder(XLM_ROBERTA, settings)
    splitter = Splitter(settings)
    texts = CALIBRATION.read_text("utf-8").splitlines()
    windows = [window for text in texts for window in splitter.split(text)]
    embeddings = Embeddings(backbone)
    example = torch.from_numpy(embeddings.of(padded(windows[:2])))
    model = convert(load_network(backbone, adapter), example, free_axes=(0, 1))
    samples = [embeddings.of(padded([window])) for window in windows]
    return quantise(model, samples, smoothing=_SMOOTHING, keep=_KEPT_IN_FLOAT)
