"""Pictures and prompts as unit vectors in one model's space."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.encoders.backbones import OPEN_CLIP_WEIGHTS, Backbone, folder
from workers.encoders.int8_backend import Int8Backend, int8_recipe
from workers.encoders.openvino import resolve_backend
from workers.encoders.patches import Pooling
from workers.encoders.pixels import PREPROCESSING, Backend, squash
from workers.picture import Picture, Vectors

if TYPE_CHECKING:
    from workers.encoders.towers import TextTower


def unit(vectors: Vectors) -> Vectors:
    """Scale each row to length one."""
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


class ImageEncoder:
    """Loads each half of its model when that is first needed."""

    def __init__(self, name: str, backbone: Backbone, width: int, settings: ModelSettings) -> None:
        self.name = name
        self.width = width
        self._backbone = backbone
        self._settings = settings

    @cached_property
    def recipe(self) -> dict[str, JsonValue]:
        """Whatever could change an embedding. Loads no model."""
        precision: JsonValue
        if resolve_backend(self._settings) == "openvino":
            precision = int8_recipe(self._backbone)
        else:
            from workers.encoders.torch_backend import PRECISIONS, best_device

            precision = {"type": str(PRECISIONS[best_device()])}
        return {"backbone": str(self._backbone), "preprocessing": PREPROCESSING, "precision": precision}

    def embed(self, pictures: Sequence[Picture]) -> Vectors:
        """A row for each picture, which keeps it in `embeddings` and is never encoded again."""
        new = [picture for picture in dict.fromkeys(pictures) if self.name not in picture.embeddings]
        for batch in self._batches(new):
            self._encode(batch, outputs=1)
        rows = [picture.embeddings[self.name] for picture in pictures]
        return np.array(rows, np.float32).reshape(len(pictures), self.width)

    def embed_prompts(self, prompts: Sequence[str]) -> Vectors:
        """A row for each English prompt. Loads torch, so it is for fitting heads, not for serving them."""
        return unit(self._text_tower.encode(prompts))

    def _batches(self, pictures: Sequence[Picture]) -> Iterator[Sequence[Picture]]:
        if pictures:  # or else the model need not load
            size = self._backend.batch_size
            yield from (pictures[start : start + size] for start in range(0, len(pictures), size))

    def _encode(self, batch: Sequence[Picture], outputs: int) -> list[Vectors]:
        results = self._backend.encode(squash([picture.image for picture in batch]), outputs)
        for picture, vector in zip(batch, unit(results[0]), strict=True):
            picture.embeddings[self.name] = vector
        return results

    @cached_property
    def _backend(self) -> Backend:
        if resolve_backend(self._settings) == "openvino":
            return Int8Backend(self._backbone, self._settings)

        from workers.encoders.torch_backend import TorchBackend, best_device
        from workers.encoders.towers import ImageTower, load_model

        return TorchBackend(ImageTower(load_model(self._backbone, self._settings)), best_device())

    @cached_property
    def _text_tower(self) -> "TextTower":
        from workers.encoders.towers import TextTower

        return TextTower(self._backbone, self._settings)


class PatchEncoder(ImageEncoder):
    """An encoder that can also tell which parts of a picture its embedding came from."""

    def patches(self, pictures: Sequence[Picture]) -> Iterator[Vectors]:
        """Embed the pictures, yielding the patches of each in turn. They are too large to keep."""
        for batch in self._batches(pictures):
            yield from self._encode(batch, outputs=2)[1]

    def leaving_out_each(self, patches: Vectors) -> Vectors:
        """The embedding of the whole picture, then one without each of its patches in reading order."""
        return unit(self._pooling.leaving_out_each(patches))

    @cached_property
    def _pooling(self) -> Pooling:
        return Pooling(folder(self._backbone, self._settings) / OPEN_CLIP_WEIGHTS)
