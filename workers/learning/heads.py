"""Small classifiers on an embedding, which start from prompts and stay near them.

A free linear probe learns where its pictures came from. Here the prompts answer first, and labelled pictures
add only a correction, whose size is penalised. Running a head needs numpy alone.
"""

import json
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from schemas.errors import UsageError
from workers.picture import Vectors

Numbers = NDArray[np.float64]
Prompts = Mapping[str, Sequence[str]]
"""Each class's prompts."""

SHARPNESS = 100.0
"""What CLIP and SigLIP2 were trained to multiply a cosine by, roughly."""


@dataclass(frozen=True, eq=False)
class Head:
    """A class's logit is `gain` times a soft maximum over its prompts, plus a linear correction."""

    classes: tuple[str, ...]
    prompts: Vectors
    owners: NDArray[np.int64]
    """The class of each row of `prompts`."""
    gain: float
    weights: Vectors
    bias: Vectors

    def logits(self, vectors: Vectors) -> Numbers:
        """A row for each vector and a column for each class."""
        return self.gain * self.prompt_logits(vectors) + _dot(vectors, self.weights) + self.bias

    def prompt_logits(self, vectors: Vectors) -> Numbers:
        each = _dot(vectors, self.prompts)
        by_class = [each[:, self.owners == number] for number in range(len(self.classes))]
        return np.stack([np.logaddexp.reduce(own, axis=1) - np.log(own.shape[1]) for own in by_class], axis=1)

    def probabilities(self, vectors: Vectors) -> Numbers:
        return np.exp(_log_softmax(self.logits(vectors)))

    def log_odds(self, vectors: Vectors, name: str) -> Numbers:
        """Of one class against all the others."""
        logits, column = self.logits(vectors), self.classes.index(name)
        odds: Numbers = logits[:, column] - np.logaddexp.reduce(np.delete(logits, column, axis=1), axis=1)
        return odds

    def save(self, path: Path) -> None:
        arrays = {name: getattr(self, name) for name in ("prompts", "owners", "weights", "bias")}
        arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
        path.write_bytes(save(arrays, {"head": json.dumps({"classes": self.classes, "gain": self.gain})}))

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            with safe_open(path, "numpy") as file:
                about = json.loads(file.metadata()["head"])
                return cls(tuple(about["classes"]), gain=about["gain"], **file.get_tensors())
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise UsageError(f"{path}: is not a head; train it again, or delete it") from error


def read_prompts(path: Path) -> dict[str, list[str]]:
    """Read a TOML file of `class = ["a prompt", ...]`."""
    try:
        prompts = tomllib.loads(path.read_text("utf-8"))
    except (OSError, ValueError) as error:
        raise UsageError(f"{path}: cannot be read as TOML ({error})") from error
    for name, texts in prompts.items():
        if not (isinstance(texts, list) and texts and all(isinstance(text, str) for text in texts)):
            raise UsageError(f'{path}: write `{name} = ["a prompt", "another"]`')
    return prompts


def prompted(
    prompts: Prompts, embed: Callable[[Sequence[str]], Vectors], templates: Sequence[str] = ("{}",)
) -> Head:
    """The head that prompts alone give. Each prompt is the mean of its wordings by `templates`."""
    texts = [template.format(text) for own in prompts.values() for text in own for template in templates]
    worded = embed(texts)
    means = worded.reshape(-1, len(templates), worded.shape[1]).mean(axis=1)
    return Head(
        classes=tuple(prompts),
        prompts=SHARPNESS * means / np.linalg.norm(means, axis=1, keepdims=True),
        owners=np.repeat(np.arange(len(prompts)), [len(own) for own in prompts.values()]),
        gain=1.0,
        weights=np.zeros((len(prompts), worded.shape[1]), np.float32),
        bias=np.zeros(len(prompts), np.float32),
    )


def fitted(
    head: Head, vectors: Vectors, targets: ArrayLike, *, freedom: float, importance: ArrayLike | None = None
) -> Head:
    """Fit the gain, bias and correction by logistic regression, which also calibrates the head.

    `targets` are class numbers, or a row of class probabilities for each vector. `freedom` is the standard
    deviation that a weight is expected to have: at 0 the prompts are only calibrated, and from about 10 the
    head is a free probe. `importance` weighs the vectors.
    """
    bare = replace(head, gain=1.0, weights=np.zeros_like(head.weights), bias=np.zeros_like(head.bias))
    return _corrected(bare, vectors, targets, importance, freedom, recalibrate=True)


def nudged(
    head: Head, vectors: Vectors, targets: ArrayLike, *, freedom: float, importance: ArrayLike | None = None
) -> Head:
    """As `fitted`, but near the head as it is, whose gain and bias stay: a few examples unlearn little."""
    return _corrected(head, vectors, targets, importance, freedom, recalibrate=False)


def _corrected(
    head: Head,
    vectors: Vectors,
    targets: ArrayLike,
    importance: ArrayLike | None,
    freedom: float,
    *,
    recalibrate: bool,
) -> Head:
    from scipy.optimize import minimize

    count, width = head.weights.shape
    wanted = np.eye(count)[np.asarray(targets, int)] if np.ndim(targets) == 1 else np.asarray(targets)
    weight = np.ones((len(vectors), 1)) if importance is None else np.reshape(importance, (-1, 1))
    anchor = head.logits(vectors)
    # A free bias absorbs the means, and the search is far quicker without them.
    offset, centre = recalibrate * anchor.mean(axis=0), recalibrate * vectors.mean(axis=0)
    anchor, features = anchor - offset, freedom * (vectors - centre).astype(np.float64)

    def unpack(flat: Numbers) -> tuple[float, Numbers, Numbers]:
        return float(flat[0]), flat[1 : 1 + count], flat[1 + count :].reshape(count, width)

    def loss_and_slope(flat: Numbers) -> tuple[float, Numbers]:
        gain, bias, correction = unpack(flat)
        logs = _log_softmax(gain * anchor + features @ correction.T + bias)
        error = weight * (np.exp(logs) - wanted)
        loss = -(weight * wanted * logs).sum() + ((gain - 1) ** 2 + (correction**2).sum()) / 2
        calibration = np.append((error * anchor).sum() + gain - 1, error.sum(axis=0))
        return loss, np.append(recalibrate * calibration, error.T @ features + correction)

    start = np.concatenate([[1.0], np.zeros(count + count * width)])
    gain, bias, correction = unpack(minimize(loss_and_slope, start, jac=True, method="L-BFGS-B").x)
    weights = gain * head.weights + freedom * correction
    bias = bias + gain * (head.bias - offset) - freedom * correction @ centre
    return replace(
        head, gain=gain * head.gain, weights=weights.astype(np.float32), bias=bias.astype(np.float32)
    )


def _dot(vectors: Vectors, rows: Vectors) -> Numbers:
    """Not `@`, whose rounding depends on how many vectors there are."""
    products: Numbers = np.einsum("nd,cd->nc", vectors.astype(np.float64), rows.astype(np.float64))
    return products


def _log_softmax(logits: Numbers) -> Numbers:
    logs: Numbers = logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)
    return logs
