"""Which advert next?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from schemas.models import Method
from schemas.viewings import Suggestion
from workers.recommender.history import History, Weights

POPULARITY_WEIGHT = 1.5
"""An advert's mean counts as much as this many viewers who agree with this one perfectly."""


@dataclass(frozen=True)
class Question:
    viewer: str
    advert: str
    """The one that is playing."""
    series: bytes
    """Its keypoint scores so far."""
    ratings: Mapping[str, int]
    """The viewer's own, of earlier adverts."""
    unseen: Sequence[str]


def blended(history: History, question: Question) -> list[Suggestion]:
    """Neighbours and peers pull each advert's mean towards their ratings, as hard as evidence allows."""
    neighbours = history.neighbours(question.viewer, question.advert, question.series)
    return _blend(history, question, neighbours, history.peers(question.viewer, question.ratings))


def collaborative(history: History, question: Question) -> list[Suggestion]:
    return _blend(history, question, {}, history.peers(question.viewer, question.ratings))


def popular(history: History, question: Question) -> list[Suggestion]:
    return _blend(history, question, {}, {})


def published(history: History, question: Question) -> list[Suggestion]:
    """The nearest neighbour's favourites. The next nearest break ties, and fill in what it lacks."""
    nearest = history.neighbours(question.viewer, question.advert, question.series)
    weights = {neighbour: 0.1**rank for rank, neighbour in enumerate(nearest)}
    return _best_first(
        [
            Suggestion(advert=advert, expected=_weighted_mean(opinions), reason="neighbours")
            for advert in question.unseen
            if (opinions := history.opinions(weights, advert))
        ]
    )


METHODS: dict[Method, Callable[[History, Question], list[Suggestion]]] = {
    "default": blended,
    "published": published,
}


def _blend(history: History, question: Question, neighbours: Weights, peers: Weights) -> list[Suggestion]:
    suggestions = []
    for advert in question.unseen:
        mean, count = history.popularity(question.viewer, advert)
        sources: dict[Literal["neighbours", "collaborative", "popularity"], Sequence[tuple[float, float]]] = {
            "popularity": [(POPULARITY_WEIGHT, mean)],
            "neighbours": history.opinions(neighbours, advert),
            "collaborative": history.opinions(peers, advert),
        }
        weightiest = max(sources, key=lambda name: sum(weight for weight, _ in sources[name]))
        expected = _weighted_mean([opinion for opinions in sources.values() for opinion in opinions])
        suggestions.append(
            Suggestion(advert=advert, expected=expected, reason=weightiest if count else "new")
        )
    return _best_first(suggestions)


def _weighted_mean(opinions: Sequence[tuple[float, float]]) -> float:
    return round(
        sum(weight * rating for weight, rating in opinions) / sum(weight for weight, _ in opinions), 4
    )


def _best_first(suggestions: list[Suggestion]) -> list[Suggestion]:
    return sorted(suggestions, key=lambda suggestion: -suggestion.expected)
