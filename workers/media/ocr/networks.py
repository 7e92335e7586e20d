"""The PP-OCR networks, which ship in rapidocr's wheel."""

from importlib.resources import files
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

import workers.encoders.openvino  # noqa: F401  (switches OpenVINO's telemetry off)
from schemas.models import ModelSettings
from workers.cores import usable_cores
from workers.encoders.network import Network

if TYPE_CHECKING:
    from openvino import Model

Pixels = NDArray[np.uint8]
"""Rows by columns by RGB."""


def read_network(name: str) -> "Model":
    """It takes a batch of `Pixels`, and scales and reorders them itself."""
    from openvino import Core, Layout, Type
    from openvino.preprocess import PrePostProcessor

    steps = PrePostProcessor(Core().read_model(str(files("rapidocr") / "models" / name)))
    steps.input().tensor().set_element_type(Type.u8).set_layout(Layout("NHWC"))
    steps.input().model().set_layout(Layout("NCHW"))
    steps.input().preprocess().convert_element_type(Type.f32).reverse_channels().mean(127.5).scale(127.5)
    return steps.build()


def load_network(name: str, settings: ModelSettings) -> Network:
    """In the precision that is fastest here, on all cores. Callers take turns, so memory does not grow."""
    from openvino import Core

    options = {
        "INFERENCE_NUM_THREADS": settings.threads or usable_cores(),
        "ENABLE_CPU_PINNING": False,
        "CPU_RUNTIME_CACHE_CAPACITY": 500,  # every size of picture gets kernels of its own
    }
    return Network(Core().compile_model(read_network(name), "CPU", options))
