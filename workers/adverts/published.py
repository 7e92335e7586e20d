"""The published method: four fixed edge filters on a grey page of 100 by 100, then one hidden layer."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL.Image import Image, Resampling
from pydantic import JsonValue

from schemas.models import ModelSettings
from workers.learning.arrays import load_arrays, save_arrays
from workers.learning.heads import Numbers
from workers.learning.learner import Notes
from workers.learning.material import Labels, require_both
from workers.learning.trained import digest, published_file
from workers.picture import Picture, Vectors

FILE = "advert-published.safetensors"
FOLDS = 4

_SIDE = 100
_DOWN, _ACROSS = np.mgrid[-2:3, -2:3]
_FILTERS = np.sign([_DOWN, _ACROSS, _DOWN + _ACROSS, _DOWN - _ACROSS]).astype(np.float32) / 10


class EdgeNetwork:
    def __init__(self, settings: ModelSettings) -> None:
        path = published_file(settings, "advert", FILE)
        self._layers, _ = load_arrays(path)
        self.recipe: dict[str, JsonValue] = {"network": digest(path)}

    def log_odds(self, pages: Sequence[Picture]) -> Numbers:
        return np.array([self._forward(edges(thumbnail(page.image))) for page in pages])

    def _forward(self, features: Vectors) -> float:
        layers = self._layers
        sigmoid = (1 + np.tanh((features @ layers["hidden"] + layers["hidden_bias"]) / 2)) / 2
        return float((sigmoid @ layers["output"] + layers["output_bias"])[0])


def thumbnail(page: Image) -> Vectors:
    return np.asarray(page.convert("L").resize((_SIDE, _SIDE), Resampling.BICUBIC), np.float32) / np.float32(
        255
    )


def edges(grey: Vectors) -> Vectors:
    """Convolution, ReLU and 2 by 2 max-pooling: 10,000 features."""
    windows = sliding_window_view(np.pad(grey, 2, "edge"), (5, 5))
    maps = np.maximum(np.tensordot(_FILTERS, windows, ((1, 2), (2, 3))), 0)
    return np.asarray(maps.reshape(4, _SIDE // 2, 2, _SIDE // 2, 2).max(axis=(2, 4)).ravel(), np.float32)


def train_published(thumbnails: Sequence[Vectors], labels: Labels, hidden: int, folder: Path) -> Notes:
    """Also cross-validates the network, and the paper's three other classifiers on the bare pixels."""
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.neural_network import MLPClassifier
    from sklearn.svm import SVC

    require_both(labels, FOLDS, "pages")
    pixels, features = (
        np.reshape(thumbnails, (len(labels), -1)),
        np.stack([edges(grey) for grey in thumbnails]),
    )
    schedule = {"batch_size": min(32, len(labels) // 2), "max_iter": 30, "random_state": 0}
    network = MLPClassifier([hidden], activation="logistic", **schedule)
    rivals = {
        "edge network": (network, features),
        "multilayer perceptron": (MLPClassifier(**schedule), pixels - 0.5),
        "random forest": (RandomForestClassifier(random_state=0), pixels),
        "support vector machine": (SVC(), pixels),
    }
    notes: dict[str, float] = {}
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # the epochs are fixed
        for name, (classifier, inputs) in rivals.items():
            folds = StratifiedKFold(FOLDS, shuffle=True, random_state=0)
            right = cross_val_predict(classifier, inputs, labels, cv=folds) == labels
            shares = {"accuracy": right, "sensitivity": right[labels], "specificity": right[~labels]}
            notes |= {f"{name}, {figure}": float(share.mean()) for figure, share in shares.items()}
        network.fit(features, labels)
    names = "hidden", "output", "hidden_bias", "output_bias"
    save_arrays(folder / FILE, dict(zip(names, network.coefs_ + network.intercepts_, strict=True)))
    return notes
