"""How pleased a face looks: the prior that stands in until a panel's own ratings exist.

`python -m workers.recommender.expression FER2013_FOLDER` fits the shipped head again.
"""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
from safetensors.numpy import load_file, save_file

from schemas.models import ModelSettings
from workers.picture import Vectors
from workers.recommender.faces import LEFT_EYE, RIGHT_EYE, FaceFinder

SHIPPED = Path(__file__).with_name("model") / "expression.safetensors"

_FOREHEAD, _NOSE_BASE = 10, 2
_VALENCES = {"happy": 1, "neutral": 0, "angry": -1, "disgust": -1, "sad": -1}


@dataclass(frozen=True, eq=False)
class Expression:
    """A linear head on landmarks, with the classes displeased, neutral and pleased."""

    weights: Vectors
    bias: Vectors

    @classmethod
    def shipped(cls) -> Self:
        return cls(**load_file(SHIPPED))

    def valence(self, landmarks: Vectors) -> float:
        """From -1 to 1."""
        logits = self.weights @ _seen_from_the_front(landmarks) + self.bias
        chances = np.exp(logits - np.logaddexp.reduce(logits))
        return float(chances[2] - chances[0])


def _seen_from_the_front(landmarks: Vectors) -> Vectors:
    left, right = landmarks[LEFT_EYE].mean(axis=0), landmarks[RIGHT_EYE].mean(axis=0)
    width = np.linalg.norm(right - left)
    across, down = (right - left) / width, landmarks[_NOSE_BASE] - landmarks[_FOREHEAD]
    down -= down @ across * across
    axes = np.column_stack([across, down / np.linalg.norm(down)])
    flat: Vectors = ((landmarks - (left + right) / 2) @ axes / width).ravel()
    return flat


def fit_shipped(folder: Path) -> None:
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import roc_auc_score
    from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict

    from workers.learning.examples import read_examples
    from workers.learning.material import image_of

    finder, rows = FaceFinder(ModelSettings()), []
    for number, example in enumerate(read_examples(folder)):
        valence = _VALENCES.get(example.columns["label"])
        # The crops are tiny and tight. With its mirror image, each teaches that left and right are alike.
        picture = np.asarray(image_of(example).resize((144, 144)))
        for view in (picture, picture[:, ::-1]) if valence is not None else ():
            if len(faces := finder.find(np.pad(view, ((72, 72), (72, 72), (0, 0))))) == 1:
                rows.append((_seen_from_the_front(faces[0].landmarks), valence, number))
    shapes, valences, pictures = map(np.array, zip(*rows, strict=True))
    mean, spread = shapes.mean(axis=0), shapes.std(axis=0) + 0.01
    shapes = (shapes - mean) / spread
    model = LogisticRegression(C=0.03, class_weight="balanced", max_iter=999)
    chances = cross_val_predict(
        model, shapes, valences, groups=pictures, cv=StratifiedGroupKFold(), method="predict_proba"
    )
    print(f"{len(set(pictures))} pictures with a face")
    for name, valence in (("pleased", 1), ("displeased", -1)):
        among = np.isin(valences, [0, valence])
        area = roc_auc_score(valences[among] == valence, valence * chances[among] @ [-1, 0, 1])
        print(f"{name} against neutral: cross-validated AUC {area:.2f}")
    weights = model.fit(shapes, valences).coef_ / spread
    head = {"weights": weights, "bias": model.intercept_ - weights @ mean}
    save_file({name: np.ascontiguousarray(values, np.float32) for name, values in head.items()}, SHIPPED)


if __name__ == "__main__":
    fit_shipped(Path(sys.argv[1]))
