"""Models that are a few named arrays, kept as safetensors so that loading one runs no code."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from schemas.errors import UsageError
from workers.picture import Vectors


def save_arrays(path: Path, arrays: Mapping[str, ArrayLike], **about: str) -> None:
    path.write_bytes(
        save({name: np.ascontiguousarray(arrays[name], np.float32) for name in arrays}, about or None)
    )


def load_arrays(path: Path) -> tuple[dict[str, Vectors], dict[str, str]]:
    try:
        with safe_open(path, "numpy") as file:
            return file.get_tensors(), file.metadata() or {}
    except SafetensorError as error:
        raise UsageError(f"{path}: is damaged; train it again, or delete it") from error
