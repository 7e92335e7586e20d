"""The text model: a linear classifier on one to three words, and on one to three characters."""

from collections.abc import Sequence
from pathlib import Path

from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_union

from workers.learning.arrays import load_arrays, save_arrays
from workers.learning.material import Labels, require_both
from workers.learning.odds import probability

FILE = "sexism-published-text.safetensors"

# Hashed, so that the model needs no vocabulary and holds none of its training text.
_NGRAMS = make_union(
    *(HashingVectorizer(analyzer=unit, ngram_range=(1, 3), n_features=2**18) for unit in ("word", "char"))
)


class Ngrams:
    def __init__(self, path: Path) -> None:
        self._model, _ = load_arrays(path)

    def score(self, text: str) -> float:
        grams = _NGRAMS.transform([text])
        return probability(float(grams.data @ self._model["weights"][grams.indices] + self._model["bias"][0]))


def train_ngrams(texts: Sequence[str], labels: Labels, folder: Path) -> None:
    require_both(labels, 5, "texts")
    model = LogisticRegression(C=10, class_weight="balanced", solver="liblinear", random_state=0)
    model.fit(_NGRAMS.transform(texts), labels)
    save_arrays(folder / FILE, {"weights": model.coef_[0], "bias": model.intercept_})
