"""Fit the head on what viewings left behind and the viewers' own ratings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
from sklearn.linear_model import RidgeCV
from threadpoolctl import ThreadpoolController

from workers.learning.heads import Numbers
from workers.picture import Vectors
from workers.recommender.history import PastViewing, advert_mean
from workers.recommender.model import Head
from workers.recommender.running import Running

COMPONENTS = 32

# On matrices this small, more threads only spin, and many times over on a busy machine.
_in_one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")


@dataclass(frozen=True)
class Rated(PastViewing):
    """A viewing with a face and a rating. The head is linear, so the means of its features stand for it."""

    rating: int
    expression: float
    change: Vectors

    @classmethod
    def of(cls, viewer: str, advert: str, rating: int, running: Running) -> Self:
        expression = running.expression_sum / running.rated
        change = running.change_sum / np.float32(running.compared)
        return cls(viewer, advert, rating, running.series, expression, change)


class HeadFitter:
    """Ridge regression on the expression and the main directions of change, found without the ratings."""

    def __init__(self, viewings: Sequence[Rated]) -> None:
        self.viewers = np.array([each.viewer for each in viewings])
        self._adverts = np.unique([each.advert for each in viewings], return_inverse=True)[1]
        self._ratings = np.array([each.rating for each in viewings], float)
        changes = np.stack([each.change for each in viewings])
        expressions = [each.expression for each in viewings]
        self._centre = changes.mean(axis=0)
        with _in_one_thread():
            variances, directions = np.linalg.eigh(np.cov(changes, rowvar=False))
        self._directions = directions[:, -COMPONENTS:] / np.sqrt(variances[-1] + 1e-9)
        self._expression_scale = 1 / (np.std(expressions) + 0.01)
        self._inputs = np.column_stack(
            [np.multiply(expressions, self._expression_scale), (changes - self._centre) @ self._directions]
        )

    def fit(self, without: str | None = None) -> Head:
        kept = self.viewers != without
        with _in_one_thread():
            ridge = RidgeCV(np.logspace(0, 5, 11)).fit(self._inputs[kept], self.lifts(without)[kept])
        weights = (self._directions @ ridge.coef_[1:]).astype(np.float32)
        return Head(
            float(ridge.coef_[0] * self._expression_scale), float(ridge.intercept_), weights, self._centre
        )

    def lifts(self, without: str | None = None) -> Numbers:
        """Each rating less its advert's mean among the others, which is what a head must predict."""
        kept = self.viewers != without
        sums, counts = (
            np.bincount(self._adverts, each)[self._adverts] - each
            for each in (self._ratings * kept, 1.0 * kept)
        )
        lifts: Numbers = self._ratings - np.vectorize(advert_mean)(sums, counts)
        return lifts
