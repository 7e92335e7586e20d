"""One score from the picture's and the text's."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import ValidationError

from schemas.errors import UsageError
from schemas.models import ModelSettings
from schemas.values import Frozen
from workers.learning.material import Labels
from workers.learning.odds import log_odds, probability
from workers.learning.trained import model_file
from workers.sexism.heads import MODEL

FILE = "sexism-fusion.json"
LEAST_OF_EACH_LABEL = 10
_FOLDS = 5


class Fusion(Frozen):
    """Weights on log odds. Those given here are the OR rule: the higher score stands."""

    higher: float = 1
    visual: float = 0
    text: float = 0
    bias: float = 0

    @classmethod
    def load(cls, settings: ModelSettings) -> Self:
        path = model_file(settings, MODEL / FILE)
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise UsageError(f"{path}: is damaged; train it again, or delete it") from error

    def save(self, folder: Path) -> None:
        (folder / FILE).write_text(self.model_dump_json(), "utf-8")

    def score(self, visual: float | None, text: float | None) -> float:
        """A score that is alone stands as it is."""
        if visual is None or text is None or self == Fusion():
            return max(visual or 0.0, text or 0.0)
        weights = self.higher, self.visual, self.text
        return probability(float(np.dot(weights, _features(visual, text))) + self.bias)


def choose_fusion(pairs: Sequence[tuple[float, float]], labels: Labels, threshold: float) -> Fusion:
    """Learn from visual and text scores. The OR rule stays unless it loses on examples left out.

    To lose, it must make more errors, and its log loss must be worse by two standard errors.
    """
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    if min(labels.sum(), (~labels).sum()) < LEAST_OF_EACH_LABEL:
        return Fusion()
    features = np.array([_features(*pair) for pair in pairs])
    learner = LogisticRegression()
    odds = np.array(
        [features[:, 0], cross_val_predict(learner, features, labels, cv=_FOLDS, method="decision_function")]
    )
    or_errors, learned_errors = ((odds >= log_odds(threshold)) != labels).mean(axis=1).tolist()
    gains = np.subtract(*np.logaddexp(0, np.where(labels, -odds, odds)))
    if learned_errors >= or_errors or gains.mean() <= 2 * gains.std() / np.sqrt(len(gains)):
        return Fusion()
    higher, visual, text = learner.fit(features, labels).coef_[0]
    return Fusion(higher=higher, visual=visual, text=text, bias=learner.intercept_[0])


def _features(visual: float, text: float) -> list[float]:
    return [log_odds(max(visual, text)), log_odds(visual), log_odds(text)]
