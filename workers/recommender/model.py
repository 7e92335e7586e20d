"""The rating model: a ResNet on the change between two crops, and a linear head."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from schemas.errors import UsageError
from schemas.models import ModelSettings
from workers.encoders.pixels import Pixels
from workers.learning.trained import trained_file
from workers.picture import Vectors

FILE = "rating.safetensors"
WIDTH = 512
PRETRAINED = "pretrained"

_NETWORK = "network."


def change_between(previous: Pixels, crop: Pixels) -> Pixels:
    """Grey where nothing moved."""
    change: Pixels = (crop.astype(np.int16) - previous + 128).clip(0, 255).astype(np.uint8)
    return change


@dataclass(frozen=True, eq=False)
class Head:
    """As it starts, it is the prior: a face moves the advert's mean by up to one star."""

    expression: float = 1
    bias: float = 0
    weights: Vectors = field(default_factory=lambda: np.zeros(WIDTH, np.float32))
    centre: Vectors = field(default_factory=lambda: np.zeros(WIDTH, np.float32))

    def lift(self, expression: float, change: Vectors | None) -> float:
        moved = 0 if change is None else float((change - self.centre) @ self.weights)
        return self.bias + self.expression * expression + moved


@dataclass(frozen=True)
class RatingModel:
    """A head is kept in one file with the network that it was fitted on, so the two cannot drift apart."""

    head: Head = field(default_factory=Head)
    network: str = PRETRAINED
    """The digest of a fine-tuned network."""
    path: Path | None = None

    @classmethod
    def in_use(cls, settings: ModelSettings) -> Self:
        if not (path := trained_file(settings, FILE)):
            return cls()
        try:
            with safe_open(path, "np") as file:
                expression, bias = map(float, file.get_tensor("scalars"))
                head = Head(expression, bias, file.get_tensor("weights"), file.get_tensor("centre"))
                return cls(head, file.metadata()["network"], path)
        except SafetensorError as error:
            raise UsageError(
                f"{path}: is not a rating model ({error}); delete it or train it again"
            ) from None

    def network_weights(self) -> dict[str, Vectors]:
        """Empty for the pretrained network."""
        tensors = load_file(self.path) if self.path else {}
        return {
            name.removeprefix(_NETWORK): each for name, each in tensors.items() if name.startswith(_NETWORK)
        }


def serialise(head: Head, network: str, network_weights: Mapping[str, Vectors]) -> bytes:
    tensors = {
        "scalars": np.array([head.expression, head.bias]),
        "weights": head.weights,
        "centre": head.centre,
    }
    tensors |= {_NETWORK + name: each for name, each in network_weights.items()}
    return save({name: np.array(each, order="C") for name, each in tensors.items()}, {"network": network})
