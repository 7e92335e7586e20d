"""Make a candidate rating model, and judge it on viewers that it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass

from workers.recommender.evaluation import FACES, PRIOR, Evaluation, evaluate
from workers.recommender.fitting import HeadFitter, Rated
from workers.recommender.model import RatingModel, serialise


@dataclass(frozen=True)
class Candidate:
    file: bytes
    evaluation: Evaluation

    @property
    def shortcoming(self) -> str | None:
        """Why it must not be promoted."""
        if not self.evaluation.faces_help:
            return "it does not beat the average rating"
        if self.evaluation.mae[FACES] > self.evaluation.mae[PRIOR]:
            return "it does not beat the expression prior"
        return None


def train_head(viewings: Sequence[Rated], model: RatingModel) -> Candidate:
    """A new head for the network that made the viewings' features."""
    evaluation = evaluate(viewings)
    return Candidate(
        serialise(HeadFitter(viewings).fit(), model.network, model.network_weights()), evaluation
    )
