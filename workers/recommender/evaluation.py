"""Do faces help? Each viewer is left out in turn, and predicted from the others."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from random import Random

import numpy as np
from scipy.stats import t as student

from schemas.errors import UsageError
from schemas.values import Frozen
from workers.recommender import suggestions
from workers.recommender.fitting import HeadFitter, Rated
from workers.recommender.history import History
from workers.recommender.model import Head
from workers.recommender.suggestions import Question

LEAST_VIEWERS, MOST_LEFT_OUT = 5, 200
LEAST_GAIN = 0.01
"""In stars. A smaller one is not worth a camera."""
RANDOM, AVERAGE, COLLABORATIVE = "random", "average rating", "collaborative filtering"
PRIOR, FACES, DEFAULT = "expression prior", "face model", "default blend"
CONTROL = "face model, given the mean face"
RECOMMENDERS = {
    AVERAGE: suggestions.popular,
    COLLABORATIVE: suggestions.collaborative,
    "published neighbours": suggestions.published,
    DEFAULT: suggestions.blended,
}

Scores = dict[str, list[float]]
"""For each method, a mean for each viewer."""


class Gain(Frozen):
    """A mean over viewers, with its 95% confidence interval."""

    value: float
    low: float
    high: float


class Evaluation(Frozen):
    viewers: int
    viewings: int
    mae: dict[str, float]
    hit_ratio: dict[int, dict[str, float]]
    """By K. A K is missing when too few viewers have rated enough adverts."""
    mae_gain: Gain
    """How far the face model's error lies below the average rating's, or the control's if that is nearer."""
    hit_gain: Gain | None
    """How far neighbours raise the hit ratio at 1, above the same blend without them."""
    faces_help: bool


def evaluate(viewings: Sequence[Rated], most_k: int = 3) -> Evaluation:
    """The viewings are in order of time."""
    viewers = viewers_of(viewings, LEAST_VIEWERS)
    left_out = Random(0).sample(viewers, min(len(viewers), MOST_LEFT_OUT))
    return judge(viewings, left_out, HeadFitter(viewings).fit, most_k)


def viewers_of(viewings: Sequence[Rated], least: int) -> list[str]:
    viewers = list(dict.fromkeys(each.viewer for each in viewings))
    if len(viewers) < least:
        have = "viewer has" if len(viewers) == 1 else "viewers have"
        raise UsageError(f"{len(viewers)} {have} shown a face and rated an advert; {least} are needed")
    return viewers


def judge(
    viewings: Sequence[Rated], viewers: Sequence[str], head_without: Callable[[str], Head], most_k: int
) -> Evaluation:
    history, mean_face = History(viewings), float(np.mean([each.expression for each in viewings]))
    errors: Scores = defaultdict(list)
    hits: dict[int, Scores] = defaultdict(lambda: defaultdict(list))
    for viewer in viewers:
        own = [each for each in viewings if each.viewer == viewer]
        _add_means(errors, _errors(history, own, head_without(viewer), mean_face))
        for k, scores in _hits(history, own, most_k).items():
            _add_means(hits[k], scores)
    # A head also learns how generous the panel is. The control keeps faces from taking the credit for that.
    mae_gain = min(
        (_gain(errors[each], errors[FACES]) for each in (AVERAGE, CONTROL)), key=lambda gain: gain.low
    )
    hit_ratio = {
        k: _means(scores) for k, scores in sorted(hits.items()) if len(scores[DEFAULT]) >= LEAST_VIEWERS
    }
    return Evaluation(
        viewers=len(viewers),
        viewings=sum(each.viewer in viewers for each in viewings),
        mae=_means(errors),
        hit_ratio=hit_ratio,
        mae_gain=mae_gain,
        hit_gain=_gain(hits[1][DEFAULT], hits[1][COLLABORATIVE]) if hit_ratio else None,
        faces_help=mae_gain.low > LEAST_GAIN,
    )


def hit_ratio(recommended: Sequence[str], ratings: Mapping[str, int], k: int) -> float:
    """The share of the first K that are in the viewer's own top K. Adverts that tie share their places."""
    stars = list(ratings.values())
    chances = (
        (k - sum(other > ratings[advert] for other in stars)) / stars.count(ratings[advert])
        for advert in recommended[:k]
    )
    return sum(min(max(chance, 0), 1) for chance in chances) / k


def _errors(history: History, own: Sequence[Rated], head: Head, mean_face: float) -> Scores:
    errors: Scores = defaultdict(list)
    for place, viewing in enumerate(own):
        mean, _ = history.popularity(viewing.viewer, viewing.advert)
        question = _question(viewing, own[:place], [viewing])
        predictions = {
            AVERAGE: mean,
            COLLABORATIVE: suggestions.collaborative(history, question)[0].expected,
            PRIOR: mean + Head().lift(viewing.expression, viewing.change),
            CONTROL: mean + head.lift(mean_face, None),
            FACES: mean + head.lift(viewing.expression, viewing.change),
        }
        errors[RANDOM].append(sum(abs(guess - viewing.rating) for guess in range(1, 6)) / 5)
        for name, prediction in predictions.items():
            errors[name].append(abs(min(max(prediction, 1), 5) - viewing.rating))
    return errors


def _hits(history: History, own: Sequence[Rated], most_k: int) -> dict[int, Scores]:
    """As in the stream: during each viewing, choose among later adverts, knowing only earlier ratings."""
    hits: dict[int, Scores] = defaultdict(lambda: defaultdict(list))
    for place, viewing in enumerate(own):
        later = own[place + 1 :]
        question = _question(viewing, own[:place], later)
        ratings = {each.advert: each.rating for each in later}
        rankings = {
            name: [each.advert for each in rank(history, question)] for name, rank in RECOMMENDERS.items()
        }
        for k in range(1, min(most_k + 1, len(later))):
            hits[k][RANDOM].append(k / len(later))
            for name, ranking in rankings.items():
                hits[k][name].append(hit_ratio(ranking, ratings, k))
    return hits


def _question(viewing: Rated, earlier: Sequence[Rated], asked: Sequence[Rated]) -> Question:
    ratings = {each.advert: each.rating for each in earlier}
    return Question(
        viewing.viewer, viewing.advert, viewing.series, ratings, sorted(each.advert for each in asked)
    )


def _means(scores: Scores) -> dict[str, float]:
    return {name: float(np.mean(each)) for name, each in scores.items()}


def _add_means(scores: Scores, own: Scores) -> None:
    for name, mean in _means(own).items():
        scores[name].append(mean)


def _gain(higher: Sequence[float], lower: Sequence[float]) -> Gain:
    gains = np.subtract(higher, lower)
    margin = student.ppf(0.975, len(gains) - 1) * gains.std(ddof=1) / np.sqrt(len(gains))
    return Gain(value=gains.mean(), low=gains.mean() - margin, high=gains.mean() + margin)
