"""A model that OpenVINO has compiled, for any number of threads to call."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from workers.picture import Vectors

if TYPE_CHECKING:
    from openvino import CompiledModel, InferRequest

_BINDINGS = threading.Lock()
"""Two threads that are the first to pass arrays to or from OpenVINO can deadlock in its bindings."""


class Network:
    """Runs `at_once` inputs at a time, each on a stream of its own."""

    def __init__(self, model: "CompiledModel") -> None:
        self.at_once: int = model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
        # A request is tied to one stream, and would wait for it though another is idle.
        self._idle: SimpleQueue[InferRequest] = SimpleQueue()
        for _ in range(self.at_once):
            self._idle.put(model.create_infer_request())

    def __call__(self, given: NDArray[Any]) -> list[Vectors]:
        with self.lending(given) as outputs:
            return [each.copy() for each in outputs]

    @contextmanager
    def lending(self, given: NDArray[Any]) -> Iterator[list[Vectors]]:
        """The outputs in place. They hold until the block ends."""
        request = self._idle.get()
        try:
            with _BINDINGS:
                request.start_async(given, share_inputs=True)
            request.wait()
            with _BINDINGS:
                outputs = [tensor.data for tensor in request.output_tensors]
            yield outputs
        finally:
            self._idle.put(request)
