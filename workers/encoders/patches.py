"""What each patch of a picture adds to SigLIP2's embedding.

SigLIP2 ends by pooling its patches with attention. Pooling them again with one left out shows what that one
contributed, for a fraction of the cost of masking the picture and encoding it again.
"""

from pathlib import Path

import numpy as np
from safetensors import safe_open

from workers.picture import Vectors

GRID = 14
"""Patches along each side of a picture."""

HEADS = 12
_LAYER = "visual.trunk.attn_pool."
# The rows and columns where the model keeps its notes on the whole picture, whatever is shown there.
_REGISTERS = ((0, 1), (0, 13), (2, 0), (2, 13), (3, 13), (10, 13), (11, 13), (13, 1))


class Pooling:
    """The last layer in numpy, so that it serves both back ends."""

    def __init__(self, weights: Path) -> None:
        with safe_open(weights, "numpy") as file:
            names = [name for name in file.keys() if name.startswith(_LAYER)]  # noqa: SIM118 (not a dict)
            self._weights: dict[str, Vectors] = {n.removeprefix(_LAYER): file.get_tensor(n) for n in names}
        self._query = self._linear("q", self._weights["latent"][0]).reshape(HEADS, -1)

    def leaving_out_each(self, patches: Vectors) -> Vectors:
        """A row for the whole picture, then one without each patch in reading order."""
        keys, values = self._linear("kv", patches).reshape(len(patches), 2, HEADS, -1).swapaxes(0, 1)
        logits = (keys * self._query).sum(axis=2, keepdims=True) / keys.shape[2] ** 0.5
        attention = np.exp(logits - logits.max(axis=0))
        kept = 1 - np.eye(len(patches) + 1, len(patches), -1, np.float32)
        kept[:, [row * GRID + column for row, column in _REGISTERS]] = 1
        sums: Vectors = np.tensordot(kept, attention * values, 1)
        totals: Vectors = np.tensordot(kept, attention, 1)
        return self._finish(self._linear("proj", (sums / totals).reshape(len(kept), -1)))

    def _finish(self, pooled: Vectors) -> Vectors:
        normal = (pooled - pooled.mean(axis=1, keepdims=True)) / (pooled.std(axis=1, keepdims=True) + 1e-6)
        hidden = self._linear("mlp.fc1", normal * self._weights["norm.weight"] + self._weights["norm.bias"])
        gelu = hidden / 2 * (1 + np.tanh(0.7978846 * hidden * (1 + 0.044715 * hidden * hidden)))
        return pooled + self._linear("mlp.fc2", gelu)

    def _linear(self, name: str, rows: Vectors) -> Vectors:
        return rows @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]
