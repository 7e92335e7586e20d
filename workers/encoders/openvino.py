"""What every int8 model needs: whether to use it, and its building, caching and loading."""

import hashlib
import json
import logging
import os
import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from filelock import FileLock
from pydantic import JsonValue

from schemas.cache import cache_folder
from schemas.models import ModelSettings

if TYPE_CHECKING:
    import torch
    from openvino import CompiledModel, Model

# Importing openvino or nncf reports to Intel unless this is set first. It overrides any stored consent.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

_NVIDIA_DRIVERS = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # Linux, and Linux under Windows
_BEFORE_VNNI = ("SSE41", "AVX", "AVX2", "AVX512_CORE")


def resolve_backend(settings: ModelSettings) -> Literal["openvino", "torch"]:
    """Settle `auto`. Importing torch takes seconds, so it is asked only where there is a driver."""
    if settings.backend != "auto":
        return settings.backend
    if not any(driver.exists() for driver in _NVIDIA_DRIVERS):
        return "openvino"

    import torch

    return "torch" if torch.cuda.is_available() else "openvino"


def weight_bits() -> Literal[7, 8]:
    """How wide weights may be here. Without VNNI, x86 adds in 16 bits, which 8-bit weights overflow."""
    flags = Path("/proc/cpuinfo").read_text()
    capped = os.environ.get("ONEDNN_MAX_CPU_ISA", "").upper() in _BEFORE_VNNI
    return 7 if "sse2" in flags and (capped or "vnni" not in flags) else 8


def convert(module: "torch.nn.Module", example: "torch.Tensor", free_axes: Sequence[int]) -> "Model":
    """Translate a module of one input, whose `free_axes` take any size. In `example` they must exceed 1."""
    import openvino
    import torch

    axes = dict.fromkeys(free_axes, torch.export.Dim.DYNAMIC)
    model = openvino.convert_model(torch.export.export(module, (example,), dynamic_shapes=(axes,)))
    model.reshape([-1 if axis in axes else size for axis, size in enumerate(example.shape)])
    return model


def quantise(
    model: "Model", samples: Sequence[Any], *, smoothing: float, keep: Sequence[str] = ()
) -> "Model":
    """Quantise a transformer statically, so that no output depends on the rest of its batch.

    `samples` are model inputs, `smoothing` is SmoothQuant's alpha, and `keep` holds patterns that name the
    layers to leave in floating point.
    """
    import nncf

    nncf.set_log_level(logging.ERROR)
    return nncf.quantize(
        model,
        nncf.Dataset(samples),
        subset_size=len(samples),
        model_type=nncf.ModelType.TRANSFORMER,
        ignored_scope=nncf.Scope(patterns=list(keep)),
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=smoothing),
            overflow_fix=nncf.OverflowFix.ENABLE if weight_bits() == 7 else nncf.OverflowFix.DISABLE,
        ),
    )


def load_int8(
    name: str, recipe: JsonValue, build: Callable[[], "Model"], settings: ModelSettings
) -> "CompiledModel":
    """Compile the model that `recipe` describes. Only the first process ever to ask calls `build`."""
    from openvino import Core

    identity = json.dumps([recipe, weight_bits(), version("openvino"), version("nncf")], sort_keys=True)
    folder = cache_folder() / "int8" / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    if not folder.exists():
        _build_once(name, folder, build)
    options = {
        "INFERENCE_NUM_THREADS": settings.threads or 0,
        "ENABLE_HYPER_THREADING": True,
        "ENABLE_CPU_PINNING": False,  # several agents share a machine
        "INFERENCE_PRECISION_HINT": "f32",  # for what is not int8; the default differs between CPUs
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
    }
    return Core().compile_model(folder / "model.xml", "CPU", options)


def _build_once(name: str, folder: Path, build: Callable[[], "Model"]) -> None:
    from openvino import save_model

    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.exists():
            return
        print(f"Building the int8 model {name}. This happens once.", file=sys.stderr)
        with redirect_stdout(sys.stderr):  # NNCF draws its progress on standard output
            model = build()
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        save_model(model, partial / "model.xml", compress_to_fp16=False)
        for path in partial.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        partial.rename(folder)
