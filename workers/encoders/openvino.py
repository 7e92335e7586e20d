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
from workers.cores import usable_cores
from workers.encoders.network import Network

if TYPE_CHECKING:
    import torch
    from openvino import CompiledModel, Model

# Importing openvino or nncf reports to Intel unless this is set first. It overrides any stored consent.
os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

_NVIDIA_DRIVERS = (Path("/dev/nvidiactl"), Path("/dev/dxg"))  # Linux, and Linux under Windows
_ISA_CAP = "ONEDNN_MAX_CPU_ISA"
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
    flags = _cpu_flags()
    capped = os.environ.get(_ISA_CAP, "").upper() in _BEFORE_VNNI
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
    model: "Model", samples: Sequence[Any], *, smoothing: float | None, keep: Sequence[str] = ()
) -> "Model":
    """Quantise statically, so that no output depends on the rest of its batch.

    `samples` are model inputs, `smoothing` is SmoothQuant's alpha for a transformer and None for a CNN, and
    `keep` holds patterns that name the layers to leave in floating point.
    """
    import nncf

    nncf.set_log_level(logging.ERROR)
    return nncf.quantize(
        model,
        nncf.Dataset(samples),
        subset_size=len(samples),
        model_type=nncf.ModelType.TRANSFORMER if smoothing else None,
        ignored_scope=nncf.Scope(patterns=list(keep)),
        advanced_parameters=nncf.AdvancedQuantizationParameters(
            smooth_quant_alphas=nncf.AdvancedSmoothQuantParameters(matmul=smoothing or -1),
            overflow_fix=nncf.OverflowFix.ENABLE if weight_bits() == 7 else nncf.OverflowFix.DISABLE,
        ),
    )


def load_int8(name: str, recipe: JsonValue, build: Callable[[], "Model"], settings: ModelSettings) -> Network:
    """Compile the model that `recipe` describes. Only the first process ever to ask calls `build`."""
    from openvino import save_model

    def save(partial: Path) -> None:
        print(f"Building the int8 model {name}. This happens once.", file=sys.stderr)
        with redirect_stdout(sys.stderr):  # NNCF draws its progress on standard output
            save_model(build(), partial / "model.xml", compress_to_fp16=False)

    identity = _short_hash([recipe, weight_bits(), version("openvino"), version("nncf")])
    folder = cache_folder() / "int8" / f"{name}-{identity}"
    _make_once(folder, save)
    return Network(_compile(folder / "model.xml", settings))


def _compile(path: Path, settings: ModelSettings) -> "CompiledModel":
    """Keeps the compiled form too, which loads several times faster, unless the cache is read-only."""
    from openvino import Core

    threads = settings.threads or usable_cores()
    options = {
        "INFERENCE_NUM_THREADS": threads,
        "NUM_STREAMS": threads,  # threads that share one input wait for each other at every layer
        "ENABLE_HYPER_THREADING": True,
        "ENABLE_CPU_PINNING": False,  # several agents share a machine
        "INFERENCE_PRECISION_HINT": "f32",  # for what is not int8; the default differs between CPUs
        "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
    }

    def compile_with(cache: Path | str) -> "CompiledModel":
        return Core().compile_model(path, "CPU", options | {"CACHE_DIR": str(cache)})

    # OpenVINO's own writes are not atomic, so whatever would make it write again gets a new folder.
    identity = [str(path), path.stat().st_mtime, os.getuid(), _cpu_flags(), os.environ.get(_ISA_CAP)]
    compiled = path.with_name(f"compiled-{_short_hash(identity)}")
    if os.access(path.parent, os.W_OK):
        _make_once(compiled, compile_with)
    return compile_with(compiled if compiled.exists() else "")


def _make_once(folder: Path, fill: Callable[[Path], object]) -> None:
    """The folder appears whole or not at all, however many processes ask and whenever they die."""
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.exists():
            return
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        fill(partial)
        for path in partial.iterdir():
            with path.open("rb") as file:
                os.fsync(file.fileno())
        partial.rename(folder)


def _short_hash(identity: object) -> str:
    return hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:16]


def _cpu_flags() -> str:
    with Path("/proc/cpuinfo").open() as lines:
        return next((line for line in lines if line.startswith(("flags", "Features"))), "")
