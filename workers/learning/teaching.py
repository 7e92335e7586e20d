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
from workers.learning.ground import Ground
from workers.learning.heads import Numbers
from workers.learning.lessons import BANDS, ENCODERS, Features, Lesson, counted, own_score
from workers.learning.odds import log_odds, probability
from workers.learning.thresholds import LearntThresholds
from workers.sexism import fusion

FREEDOM = 3.0
"""The standard deviation that a weight is expected to have. More follows the reviews, and their accidents."""
BAND_FREEDOM = 1.8
"""The same for the bias of a band of scores."""
THRESHOLD_FREEDOM = {"advert": 0.4, "sexism": 0.4, "smoking": 0.4, "tobacco_term": 1.5}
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
        if self.lesson.grounds:
            self.lesson.save(folder, self.card)
        if self.fusion:
            self.fusion.save(folder)

    def own_score(self, case: Case) -> float:
        pair = _visual_and_text(case)
        return self.fusion.score(*pair) if self.fusion and pair else own_score(case.detection)

    def score(self, case: Case) -> float:
        own, holds = self.own_score(case), self.thresholds.lesson_holds(self.card.task, case.feed)
        return self.lesson.score(own, case.features) if holds else own

    def threshold(self, feed: str | None) -> float:
        return self.thresholds.of(feed) or self.card.threshold


def teach(present: Taught, cases: Sequence[Case]) -> Taught:
    """Start from the detector's own scores: the present lesson and thresholds are replaced, not added to."""
    taught = replace(present, fusion=_fusion(present, cases))
    scored = [(own, case) for case in cases if (own := taught.own_score(case))]
    blank = Lesson(_grounds([counted(own, case.features) for own, case in scored]))
    feeds = list(dict.fromkeys(case.feed for _, case in scored))
    width = sum(len(ground.middle) for ground in blank.grounds.values())
    freedoms = np.repeat(
        [BAND_FREEDOM, FREEDOM, THRESHOLD_FREEDOM[present.card.task]], [len(BANDS), width, len(feeds)]
    )
    rows = [
        np.append(blank.inputs(own, case.features), [case.feed == feed for feed in feeds])
        for own, case in scored
    ]
    found = freedoms * _regress(
        freedoms * np.reshape(rows, (len(rows), len(freedoms))),
        # From the threshold, so that a flag is what is likelier than not, and few reviews move few flags.
        np.array([log_odds(own) for own, _ in scored]) - log_odds(present.card.threshold),
        [case for _, case in scored],
    )
    weights, moves = np.split(found, [len(BANDS) + width])
    thresholds = {feed: _moved(present.card, move) for feed, move in zip(feeds, moves, strict=True)}
    named = {feed: threshold for feed, threshold in thresholds.items() if feed}
    return replace(
        taught,
        lesson=replace(blank, weights=weights.astype(np.float32)),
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


def _grounds(features: Sequence[Features]) -> dict[str, Ground]:
    return {
        name: ground
        for name in ENCODERS
        if (ground := Ground.under(name, [each[name] for each in features if name in each]))
    }


def _regress(features: Numbers, offsets: Numbers, cases: Sequence[Case]) -> Numbers:
    """Logistic regression from given log odds, with each weight held near 0."""
    from scipy.optimize import minimize
    from scipy.special import expit

    labels, importance = np.array([(case.label, case.weight) for case in cases], float).reshape(-1, 2).T

    def loss_and_slope(weights: Numbers) -> tuple[float, Numbers]:
        odds = offsets + features @ weights
        loss = importance @ (np.logaddexp(0, odds) - labels * odds) + weights @ weights / 2
        return loss, (importance * (expit(odds) - labels)) @ features + weights

    found: Numbers = minimize(loss_and_slope, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B").x
    return found


def _moved(card: ModelCard, move: float) -> float:
    # No word below the term model's own threshold is on record, so reviews say nothing about those.
    lowest = card.threshold if card.task == "tobacco_term" else 0.001
    threshold = probability(log_odds(card.threshold) - move)
    return min(max(round(threshold, 3), lowest), 0.999)


def _fusion(present: Taught, cases: Sequence[Case]) -> fusion.Fusion | None:
    paired = [(pair, case.label) for case in cases if (pair := _visual_and_text(case))]
    labels = np.array([label for _, label in paired], bool)
    if min(labels.sum(), (~labels).sum()) < fusion.LEAST_OF_EACH_LABEL:
        return present.fusion
    return fusion.choose_fusion([pair for pair, _ in paired], labels, present.card.threshold)


def _visual_and_text(case: Case) -> tuple[float, float] | None:
    visual, text = case.detection.detail.get("visual"), case.detection.detail.get("text")
    return (visual, text) if isinstance(visual, float) and isinstance(text, float) else None
