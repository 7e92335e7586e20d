"""Past viewings, laid out so that a search of 100,000 is a few passes over arrays."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workers.picture import Vectors
from workers.recommender.running import MIDDLE_RATING

NEAREST = 20
PRIOR_RATINGS = 2
"""An advert's mean starts as if this many had given it the middle rating."""

Weights = Mapping[int, float]
"""How much each of a few viewers' opinions counts, by their numbers in a history."""


@dataclass(frozen=True)
class PastViewing:
    viewer: str
    advert: str
    rating: int | None
    series: bytes


def advert_mean(rating_sum: float, count: int) -> float:
    return (rating_sum + PRIOR_RATINGS * MIDDLE_RATING) / (count + PRIOR_RATINGS)


class _Audience:
    """Those who have seen one advert: a row for each, with 0 for no rating."""

    def __init__(self) -> None:
        self.rows: dict[int, int] = {}
        self.viewers = np.zeros(0, np.int64)
        self.ratings = np.zeros(0, np.uint8)
        self.series = np.zeros((0, 0), np.uint8)

    def put(self, viewings: Mapping[int, PastViewing]) -> None:
        rows = [self.rows.setdefault(viewer, len(self.rows)) for viewer in viewings]
        width = max(self.series.shape[1], *(len(each.series) for each in viewings.values()))
        more = (0, len(self.rows) - len(self.viewers))
        self.viewers, self.ratings = np.pad(self.viewers, more), np.pad(self.ratings, more)
        self.series = np.pad(self.series, (more, (0, width - self.series.shape[1])))
        self.viewers[rows] = list(viewings)
        self.ratings[rows] = [each.rating or 0 for each in viewings.values()]
        padded = b"".join(each.series.ljust(width, b"\0") for each in viewings.values())
        self.series[rows] = np.frombuffer(padded, np.uint8).reshape(len(rows), width)

    def rating_by(self, viewer: int) -> int:
        return int(self.ratings[self.rows[viewer]]) if viewer in self.rows else 0


class History:
    """Every question is asked for one viewer, whose own viewings are left out of the answer."""

    def __init__(self, viewings: Iterable[PastViewing] = ()) -> None:
        self._numbers: dict[str, int] = {}
        self._audiences: dict[str, _Audience] = defaultdict(_Audience)
        self.put(viewings)

    def put(self, viewings: Iterable[PastViewing]) -> None:
        """One that is known is replaced."""
        by_advert: dict[str, dict[int, PastViewing]] = defaultdict(dict)
        for each in viewings:
            by_advert[each.advert][self._numbers.setdefault(each.viewer, len(self._numbers))] = each
        for advert, audience in by_advert.items():
            self._audiences[advert].put(audience)

    def popularity(self, viewer: str, advert: str) -> tuple[float, int]:
        """The advert's mean, and how many ratings it rests on."""
        audience = self._audiences[advert]
        own = audience.rating_by(self._numbers.get(viewer, -1))
        count = int(np.count_nonzero(audience.ratings)) - bool(own)
        return advert_mean(int(audience.ratings.sum()) - own, count), count

    def opinions(self, weights: Weights, advert: str) -> Sequence[tuple[float, int]]:
        """The weight and the rating of those among them who have rated it."""
        audience = self._audiences[advert]
        return [
            (weight, rating) for viewer, weight in weights.items() if (rating := audience.rating_by(viewer))
        ]

    def neighbours(self, viewer: str, advert: str, series: bytes) -> Weights:
        """Those whose series is closest by cosine over the half seconds that both have, nearest first.

        Any two series of counts have a cosine near 1, so the weight is how far they rise and fall together.
        """
        audience = self._audiences[advert]
        own = np.frombuffer(series, np.uint8)[: audience.series.shape[1]].astype(np.float32)
        others, least = audience.series[:, : len(own)], (len(series) - series.count(0)) / 2
        cosines = np.concatenate(
            [_cosines(own, block, least) for block in np.array_split(others, 1 + others.size // 100_000)]
        )
        if (row := audience.rows.get(self._numbers.get(viewer, -1))) is not None:
            cosines[row] = 0
        return {int(audience.viewers[row]): _agreement(own, others[row]) for row in _highest(cosines)}

    def peers(self, viewer: str, ratings: Mapping[str, int]) -> Weights:
        """Collaborative filtering: those whose ratings depart from the adverts' means as these do."""
        dot, own_square, other_square, shared = np.zeros((4, len(self._numbers)), np.float32)
        for advert, rating in ratings.items():
            audience, (mean, _) = self._audiences[advert], self.popularity(viewer, advert)
            rated = audience.ratings > 0
            raters, others = audience.viewers[rated], audience.ratings[rated] - np.float32(mean)
            dot[raters] += (rating - mean) * others
            own_square[raters] += (rating - mean) ** 2
            other_square[raters] += others**2
            shared[raters] += 1
        weights = dot / np.sqrt(own_square * other_square + 1e-9) * shared / (shared + 4)
        if viewer in self._numbers:
            weights[self._numbers[viewer]] = 0
        return {int(number): float(weights[number]) for number in _highest(weights)}


def _cosines(own: Vectors, block: NDArray[np.uint8], least: float) -> Vectors:
    """Of a block that fits the processor's cache. 0 for one who shares fewer than `least` half seconds."""
    others, theirs, ours = (each.astype(np.float32) for each in (block, block > 0, own > 0))
    cosines = others @ own / np.sqrt((others * others) @ ours * (theirs @ own**2) + 1e-9)
    enough: Vectors = cosines * (theirs @ ours >= least)
    return enough


def _agreement(own: Vectors, other: NDArray[np.uint8]) -> float:
    both = (own > 0) & (other > 0)
    ours, theirs = own[both] - own[both].mean(), other[both] - other[both].mean()
    correlation = ours @ theirs / np.sqrt((ours @ ours) * (theirs @ theirs) + 1e-9)
    return float(max(correlation, 0) ** 2 * both.sum() / (both.sum() + 4))


def _highest(scores: NDArray[np.floating]) -> NDArray[np.intp]:
    """The places of the highest that are above 0, in order."""
    places = np.flatnonzero(scores > 0)
    if len(places) > NEAREST:
        places = places[np.argpartition(-scores[places], NEAREST)[:NEAREST]]
    return places[np.argsort(-scores[places], kind="stable")]
