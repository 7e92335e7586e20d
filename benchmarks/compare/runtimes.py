"""The other ways to run our networks. As with ours, a call takes one core, and each core gets calls."""

import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.compare.workloads import CACHE
from workers.picture import Vectors

if TYPE_CHECKING:
    import torch

Load = Callable[[], "torch.nn.Module"]
Run = Callable[[NDArray[Any]], list[Vectors]]
Runtime = Callable[[str, Load, NDArray[Any]], Run]
"""Takes a network's unique name, its loader and an example of its input."""
_FRAIL = re.compile(r"layer\.[0-5]/output/dense|blocks\.([6-9]|1[01])/mlp/(c_proj|fc2)")
"""The layers that suffer most from rounding."""


def torch_in(precision: str) -> Runtime:
    def runtime(_name: str, load: Load, _example: NDArray[Any]) -> Run:
        import torch

        torch.set_num_threads(1)
        dtype = getattr(torch, precision)
        network = load().to(dtype)

        @torch.inference_mode()
        def run(batch: NDArray[Any]) -> list[Vectors]:
            tensor = torch.from_numpy(batch)
            results = network(tensor.to(dtype) if tensor.is_floating_point() else tensor)
            return [each.float().numpy() for each in (results if isinstance(results, tuple) else [results])]

        return run

    return runtime


def onnx_int8(name: str, load: Load, example: NDArray[Any], *, is_mixed: bool = False) -> Run:
    """Quantised dynamically, as ONNX Runtime's manual advises for transformers."""
    import onnxruntime

    path = CACHE / f"{name}{'-mixed' * is_mixed}.onnx"
    if not path.exists():
        import onnx
        import torch
        from onnxruntime.quantization import quantize_dynamic

        exact, rounded = path.with_suffix(".fp32.onnx"), path.with_suffix(".partial")
        free = {0: "batch", 1: "tokens"} if example.dtype == np.float32 else {0: "batch"}
        torch.backends.mha.set_fastpath_enabled(False)  # It has no ONNX form.
        torch.onnx.export(
            load(),
            (torch.from_numpy(example),),
            exact,
            input_names=["input"],
            dynamic_axes={"input": free},
            dynamo=False,
        )
        kept = [node.name for node in onnx.load(exact).graph.node if is_mixed and _FRAIL.search(node.name)]
        quantize_dynamic(exact, rounded, ["MatMul", "Gemm"], per_channel=True, nodes_to_exclude=kept)
        exact.unlink()
        rounded.rename(path)
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
    return lambda batch: session.run(None, {"input": batch})


PLAIN = "plain"
RUNTIMES: dict[str, Runtime] = {
    PLAIN: torch_in("float32"),
    "torch-bf16": torch_in("bfloat16"),
    "onnx-mixed": partial(onnx_int8, is_mixed=True),
    "onnx-int8": onnx_int8,
}
