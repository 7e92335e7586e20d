"""Windows as the network's states, from OpenVINO in int8 or from torch."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

import numpy as np
from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.cores import usable_cores
from workers.encoders.backbones import XLM_ROBERTA, folder
from workers.encoders.openvino import resolve_backend
from workers.learning.trained import digest
from workers.picture import Vectors
from workers.text import int8
from workers.text.embeddings import Embeddings
from workers.text.heads import WIDTH
from workers.text.windows import PREPROCESSING, Splitter, Window, padded

_TORCH_BATCH_TOKENS = 1024


@dataclass(frozen=True)
class States:
    whole: Vectors
    """One vector for the window."""
    words: Vectors
    """A row for each of its words."""


class TextEncoder:
    def __init__(self, adapter: Path, settings: ModelSettings) -> None:
        self.adapter = adapter
        self._settings = settings

    @cached_property
    def recipe(self) -> dict[str, JsonValue]:
        """Whatever could change a state. Loads no model."""
        precision: JsonValue
        if resolve_backend(self._settings) == "openvino":
            precision = int8.recipe()
        else:
            from workers.encoders.torch_backend import PRECISIONS, best_device

            precision = {"type": str(PRECISIONS[best_device()])}
        return {
            "backbone": str(XLM_ROBERTA),
            "adapter": digest(self.adapter),
            "preprocessing": PREPROCESSING,
            "precision": precision,
        }

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self._settings)

    def encode(self, windows: Sequence[Window]) -> Iterator[tuple[int, States]]:
        """Yield each window's number and states. In int8 each core runs a batch, while the caller goes on."""
        if not windows:
            return
        run, embeddings = self._run, self._embeddings
        in_int8 = resolve_backend(self._settings) == "openvino"
        batches = list(_batches(windows, int8.BATCH_TOKENS if in_int8 else _TORCH_BATCH_TOKENS))

        def states_of(batch: list[int]) -> Vectors:
            return run(embeddings.of(padded([windows[number] for number in batch])))

        with ThreadPoolExecutor(usable_cores() if in_int8 else 1) as threads:
            for batch, states in zip(batches, threads.map(states_of, batches), strict=True):
                for number, rows in zip(batch, states, strict=True):
                    yield number, _pooled(windows[number], rows)

    @cached_property
    def _embeddings(self) -> Embeddings:
        return Embeddings(folder(XLM_ROBERTA, self._settings))

    @cached_property
    def _run(self) -> Callable[[Vectors], Vectors]:
        if resolve_backend(self._settings) == "openvino":
            return int8.load(self.adapter, self.recipe, self._settings)

        from workers.text.torch_backend import load

        return load(self.adapter, self._settings)


def _batches(windows: Sequence[Window], tokens: int) -> Iterator[list[int]]:
    """The numbers of windows of one length. The shortest come last, so that the cores finish together."""

    def length(number: int) -> int:
        return windows[number].padded_length

    for each, group in groupby(sorted(range(len(windows)), key=length, reverse=True), length):
        numbers, size = list(group), tokens // each
        yield from (numbers[start : start + size] for start in range(0, len(numbers), size))


def _pooled(window: Window, rows: Vectors) -> States:
    words = np.empty((len(window.words), 2 * WIDTH), np.float32)
    for word, (first, last) in zip(words, window.word_tokens, strict=True):
        word[:] = rows[first] if last == first + 1 else rows[first:last].mean(axis=0)
    return States(rows[0, WIDTH:].copy(), words)
