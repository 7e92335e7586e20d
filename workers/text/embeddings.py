"""The backbone's table of 250,000 tokens, which is two thirds of its weights and stays on disk."""

from pathlib import Path

import numpy as np
from safetensors import safe_open

from workers.picture import Vectors
from workers.text.heads import WIDTH
from workers.text.windows import PAD, Tokens

_TABLE = "roberta.embeddings.word_embeddings.weight"


class Embeddings:
    def __init__(self, backbone: Path) -> None:
        self._file = safe_open(backbone / "model.safetensors", "numpy")
        self._table = self._file.get_slice(_TABLE)  # type: ignore[no-untyped-call]

    def of(self, tokens: Tokens) -> Vectors:
        """A vector for each token. Padding is all zeros, which is how the network knows it."""
        distinct, places = np.unique(tokens, return_inverse=True)
        rows = np.zeros((len(distinct), WIDTH), np.float32)
        for row, token in zip(rows, distinct.tolist(), strict=True):
            if token != PAD:
                row[:] = self._table[token]
        return rows[places]
