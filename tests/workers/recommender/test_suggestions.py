import numpy as np
import pytest

from workers.recommender.history import NEAREST, History, PastViewing
from workers.recommender.suggestions import Question, blended, published

EARLY, LATE = bytes([60, 10, 60, 60, 60, 60] * 3), bytes([60, 60, 60, 60, 10, 60] * 3)


def audience(name, count, series, **ratings):
    return [
        PastViewing(f"{name}-{number}", advert, rating, series)
        for number in range(count)
        for advert, rating in ratings.items()
    ]


TWO_TASTES = audience("early", 4, EARLY, soap=1, tea=5, cars=1) + audience(
    "late", 8, LATE, soap=5, tea=2, cars=5
)


def ask(method, viewings, series=b"", ratings=None, unseen=("cars", "tea")):
    suggestions = method(History(viewings), Question("me", "soap", series, ratings or {}, unseen))
    return [(each.advert, each.reason) for each in suggestions]


def test_first_viewer_is_offered_the_catalogue():
    assert ask(blended, [], EARLY) == [("cars", "new"), ("tea", "new")]


def test_with_no_evidence_about_the_viewer_the_popular_advert_leads():
    assert ask(blended, TWO_TASTES, bytes([60] * 18))[0] == ("cars", "popularity")


@pytest.mark.parametrize("method", [blended, published])
def test_neighbours_outweigh_popularity(method):
    assert ask(method, TWO_TASTES, EARLY[:12])[0] == ("tea", "neighbours")


def test_earlier_ratings_guide_a_viewer_with_no_series():
    viewings = TWO_TASTES + audience("more", 8, b"", soap=1, tea=5, cars=1) + audience("x", 20, b"", cars=5)
    assert ask(blended, viewings, ratings={"soap": 1})[0] == ("tea", "collaborative")


def test_new_advert_comes_before_a_disliked_one():
    assert ask(blended, TWO_TASTES, EARLY, unseen=("cars", "fresh"))[0] == ("fresh", "new")


def test_published_method_offers_nothing_without_neighbours():
    assert ask(published, [], EARLY) == []


def test_neighbours_are_the_closest_by_cosine_over_the_time_watched():
    series = np.random.default_rng(0).integers(1, 200, (9_000, 30), np.uint8)
    history = History(PastViewing(str(row), "soap", 3, each.tobytes()) for row, each in enumerate(series))
    watched = series[:, :12].astype(float)
    cosines = watched @ watched[0] / np.linalg.norm(watched, axis=1)
    assert list(history.neighbours("0", "soap", series[0, :12].tobytes())) == list(
        np.argsort(-cosines)[1 : NEAREST + 1]
    )


def test_one_who_left_early_is_no_neighbour():
    assert History(audience("brief", 1, EARLY[:2], soap=1)).neighbours("me", "soap", EARLY) == {}


def test_later_rating_replaces_the_viewing():
    history = History([PastViewing("a", "soap", None, EARLY)])
    history.put([PastViewing("a", "soap", 5, EARLY)])
    assert history.popularity("me", "soap") == (pytest.approx(11 / 3), 1)
    assert history.popularity("a", "soap") == (3, 0)
