"""The picture model: an RBF SVM on hand-crafted, deep or salient deep features."""

from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Literal, cast, get_args

import numpy as np
from PIL.Image import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from schemas.models import ModelSettings
from workers.learning.arrays import load_arrays, save_arrays
from workers.learning.learner import Notes
from workers.learning.material import Labels, require_both
from workers.learning.odds import probability
from workers.picture import Vectors
from workers.sexism.published.handcrafted import handcrafted
from workers.sexism.salience import salient_region

FILE = "sexism-published-visual.safetensors"
FOLDS = 5

Features = Literal["handcrafted", "deep", "salient"]


class Extractor:
    def __init__(self, cnn: str, settings: ModelSettings) -> None:
        self.cnn = cnn
        self._settings = settings

    def extract(self, image: Image, kind: Features) -> Vectors:
        if kind == "handcrafted":
            return handcrafted(image)
        return self._deep(salient_region(image) if kind == "salient" else image)

    @cached_property
    def _deep(self) -> Callable[[Image], Vectors]:
        from workers.sexism.published.deep import DeepFeatures

        return DeepFeatures(self.cnn, self._settings).extract


class Svm:
    def __init__(self, path: Path, settings: ModelSettings) -> None:
        self._model, about = load_arrays(path)
        self._kind = cast(Features, about["features"])
        self._extractor = Extractor(about["cnn"], settings)

    def score(self, image: Image) -> float:
        model = self._model
        features = (self._extractor.extract(image, self._kind) - model["mean"]) / model["scale"]
        kernel = np.exp(-((model["support"] - features) ** 2).mean(axis=1))
        return probability(float(kernel @ model["weights"] + model["bias"][0]))


def train_svm(
    images: Iterable[Image], labels: Labels, extractor: Extractor, kept: Features, folder: Path
) -> Notes:
    """Cross-validate on each kind of features, and save the SVM of the kind `kept`."""
    require_both(labels, FOLDS, "pictures")
    rows = [{kind: extractor.extract(image, kind) for kind in get_args(Features)} for image in images]
    features = {kind: np.stack([row[kind] for row in rows]) for kind in get_args(Features)}
    model = make_pipeline(scaler := StandardScaler(), svm := SVC(gamma="auto", class_weight="balanced"))
    margins = {
        kind: cross_val_predict(model, own, labels, cv=FOLDS, method="decision_function")
        for kind, own in features.items()
    }
    model.fit(features[kept], labels)
    # Platt's scaling, without an intercept, so that the SVM's own verdicts stand.
    platt = LogisticRegression(fit_intercept=False, class_weight="balanced").fit(
        margins[kept][:, None], labels
    )
    slope = max(platt.coef_.item(), 0.1)
    arrays = {
        "mean": scaler.mean_,
        "scale": scaler.scale_,
        "support": svm.support_vectors_,
        "weights": slope * svm.dual_coef_[0],
        "bias": slope * svm.intercept_,
    }
    save_arrays(folder / FILE, arrays, features=kept, cnn=extractor.cnn)
    return {f"{kind} features, F1": float(f1_score(labels, own >= 0)) for kind, own in margins.items()}
