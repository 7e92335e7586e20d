"""The published method: an SVM on a picture's features, an n-gram model on its text, and OR between them."""

from collections.abc import Sequence

from pydantic import JsonValue

from schemas.detections import Detection, ModelCard
from schemas.models import ModelSettings
from workers.learning.trained import digest, published_file, trained_file
from workers.sexism.content import Content
from workers.sexism.fusion import Fusion
from workers.sexism.published import ngrams, svm

THRESHOLD = 0.5


class Published:
    """Either half may be untrained, and then its score is missing. The method knows no forms."""

    def __init__(self, settings: ModelSettings) -> None:
        visual = trained_file(settings, svm.FILE)
        text = (
            trained_file(settings, ngrams.FILE) if visual else published_file(settings, "sexism", ngrams.FILE)
        )
        self._svm = svm.Svm(visual, settings) if visual else None
        self._ngrams = ngrams.Ngrams(text) if text else None
        recipe: dict[str, JsonValue] = {path.name: digest(path) for path in (visual, text) if path}
        threshold = settings.thresholds.sexism or THRESHOLD
        self.card = ModelCard(task="sexism", method="published", threshold=threshold, recipe=recipe)

    def detect(self, subjects: Sequence[Content]) -> list[list[Detection]]:
        return [[self._detection(content)] for content in subjects]

    def _detection(self, content: Content) -> Detection:
        visual = text = None
        if self._svm:
            visual = max((self._svm.score(picture.image) for picture in content.pictures), default=None)
        if self._ngrams:
            text = max((self._ngrams.score(passage.text) for passage in content.written), default=None)
        score = Fusion().score(visual, text)
        return Detection(
            task="sexism",
            score=score,
            flagged=score >= self.card.threshold,
            model=self.card.id,
            detail={"visual": visual, "text": text, "form": None, "quote": None},
        )
