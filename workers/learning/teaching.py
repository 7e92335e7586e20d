"""From labelled cases to a lesson, thresholds and, for sexism, a fusion."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np

from schemas.detections import ModelCard
from schemas.errors import UsageError
from schemas.models import ModelSettings
from workers.learning.cases import Case, clips_of
from workers.learning.heads import Numbers
from workers.learning.lessons import Lesson, counted, own_score
from workers.learning.odds import log_odds, probability
from workers.learning.thresholds import LearntThresholds
from workers.sexism import fusion

FREEDOM = 2.0
"""The standard deviation that a weight is expected to have. More fits the reviews, and harms the rest."""
THRESHOLD_FREEDOM = {"advert": 0.5, "sexism": 1.5, "smoking": 1.5, "tobacco_term": 1.5}
"""The same for a threshold's move, in log odds."""
FOLDS = 5


@dataclass(frozen=True)
class Taught:
    """All that stands between a detector's own scores and its flags."""

    card: ModelCard
    """Of the detector at its own threshold."""
    lesson: Lesson
    thresholds: LearntThresholds
    fusion: fusion.Fusion | None

    @classmethod
    def load(cls, settings: ModelSettings, card: ModelCard) -> Self:
        if card.method == "published":
            return cls(card, Lesson(), LearntThresholds(), None)
        fused = fusion.Fusion.load(settings) if card.task == "sexism" else None
        return cls(card, Lesson.load(settings, card), LearntThresholds.load(settings, card.task), fused)

    def save(self, folder: Path) -> None:
        self.thresholds.save(folder, self.card.task)
        if self.lesson.weights:
            self.lesson.save(folder, self.card)
        if self.fusion:
            (folder / fusion.FILE).write_text(self.fusion.model_dump_json())

    def own_score(self, case: Case) -> float:
        pair = _visual_and_text(case)
        return self.fusion.score(*pair) if self.fusion and pair else own_score(case.detection)

    def score(self, case: Case) -> float:
        return self.lesson.score(self.own_score(case), case.features)

    def threshold(self, feed: str | None) -> float:
        return self.thresholds.of(feed) or self.card.threshold


def teach(present: Taught, cases: Sequence[Case]) -> Taught:
    """Start from the detector's own scores: the present lesson and thresholds are replaced, not added to."""
    taught = replace(present, fusion=_fusion(present, cases))
    own = np.array([taught.own_score(case) for case in cases])
    # A score of 0 says that there was nothing to look at, and no lesson changes it.
    cases, own = [case for case, score in zip(cases, own, strict=True) if score], own[own > 0]
    features = [counted(score, case.features) for case, score in zip(cases, own, strict=True)]
    feeds = list(dict.fromkeys(case.feed for case in cases))
    centres = {
        name: np.mean(vectors, axis=0)
        for name in ("clip", "siglip", "text")
        if (vectors := [each[name] for each in features if name in each])
    }
    # Centred, the head says little about material unlike its cases. What a feed shares goes to its threshold.
    columns = [
        FREEDOM * np.array([each.get(name, centre) - centre for each in features])
        for name, centre in centres.items()
    ]
    in_feed = np.array([[case.feed == feed for feed in feeds] for case in cases]).reshape(
        len(cases), len(feeds)
    )
    found = _regress(
        np.hstack([*columns, THRESHOLD_FREEDOM[present.card.task] * in_feed], dtype=np.float64),
        np.array([log_odds(score) for score in own]),
        cases,
    )
    *slopes, moves = np.split(found, np.cumsum([len(centre) for centre in centres.values()], dtype=int))
    weights = {
        name: (FREEDOM * np.append(slope, -slope @ centre)).astype(np.float32)
        for (name, centre), slope in zip(centres.items(), slopes, strict=True)
    }
    thresholds = {feed: _moved(present.card, move) for feed, move in zip(feeds, moves, strict=True)}
    named = {feed: threshold for feed, threshold in thresholds.items() if feed}
    return replace(
        taught,
        lesson=Lesson(weights),
        thresholds=LearntThresholds(feeds=named, elsewhere=thresholds.get(None)),
    )


def left_out(present: Taught, cases: Sequence[Case]) -> Mapping[str, tuple[float, float]]:
    """Each case's score and threshold, from a candidate that was taught without that case's clip."""
    from sklearn.model_selection import GroupKFold

    clips = clips_of(cases)
    if len(set(clips)) < 2:
        raise UsageError(
            "the labels are all of one clip, page or post, so none can be left out to check a candidate;"
            " review some others too"
        )
    answers = {}
    for shown, hidden in GroupKFold(min(FOLDS, len(set(clips)))).split(clips, groups=clips):
        taught = teach(present, [cases[number] for number in shown])
        for case in (cases[number] for number in hidden):
            answers[case.key] = taught.score(case), taught.threshold(case.feed)
    return answers


def _regress(features: Numbers, offsets: Numbers, cases: Sequence[Case]) -> Numbers:
    """Logistic regression from given log odds, with each weight held near 0."""
    from scipy.optimize import minimize
    from scipy.special import expit

    labels, importance = np.array([(case.label, case.weight) for case in cases], float).reshape(-1, 2).T

    def loss_and_slope(weights: Numbers) -> tuple[float, Numbers]:
        odds = offsets + features @ weights
        loss = importance @ (np.logaddexp(0, odds) - labels * odds) + weights @ weights / 2
        return loss, (importance * (expit(odds) - labels)) @ features + weights

    start = np.zeros(features.shape[1])
    return minimize(loss_and_slope, start, jac=True, method="L-BFGS-B").x if cases else start


def _moved(card: ModelCard, move: float) -> float:
    # No word below the term model's own threshold is on record, so reviews say nothing about those.
    lowest = card.threshold if card.task == "tobacco_term" else 0.001
    threshold = probability(log_odds(card.threshold) - THRESHOLD_FREEDOM[card.task] * move)
    return min(max(round(threshold, 3), lowest), 0.999)


def _fusion(present: Taught, cases: Sequence[Case]) -> fusion.Fusion | None:
    paired = [(pair, case.label) for case in cases if (pair := _visual_and_text(case))]
    labels = np.array([label for _, label in paired], bool)
    if min(labels.sum(), (~labels).sum()) < fusion.LEAST_OF_EACH_LABEL:
        return present.fusion
    return fusion.choose_fusion([pair for pair, _ in paired], labels, present.card.threshold)[0]


def _visual_and_text(case: Case) -> tuple[float, float] | None:
    visual, text = case.detection.detail.get("visual"), case.detection.detail.get("text")
    return (visual, text) if isinstance(visual, float) and isinstance(text, float) else None
