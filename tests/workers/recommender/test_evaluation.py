from dataclasses import replace

import numpy as np
import pytest

from benchmarks.simulated_panel import shuffled
from schemas.errors import UsageError
from schemas.models import ModelSettings
from tests.panels import simulated_panel
from workers.recommender.evaluation import AVERAGE, COLLABORATIVE, DEFAULT, FACES, RANDOM, evaluate, hit_ratio
from workers.recommender.fitting import HeadFitter
from workers.recommender.model import FILE, RatingModel
from workers.recommender.training import train_head

PANEL = simulated_panel()


def test_planted_signal_in_a_simulated_panel_beats_every_baseline(tmp_path):
    candidate = train_head(PANEL, RatingModel())
    found = candidate.evaluation
    assert (found.viewers, found.viewings, candidate.shortcoming) == (77, 847, None)
    for baseline in (RANDOM, AVERAGE, COLLABORATIVE):
        assert found.mae[FACES] < found.mae[baseline]
        assert found.hit_ratio[1][DEFAULT] > found.hit_ratio[1][baseline]
    assert found.hit_ratio[1]["published neighbours"] > found.hit_ratio[1][AVERAGE]
    (tmp_path / FILE).write_bytes(candidate.file)
    assert RatingModel.in_use(ModelSettings(trained=tmp_path)).head.expression > 1


def test_shuffled_ratings_in_a_simulated_panel_are_not_promoted():
    candidate = train_head(shuffled(PANEL), RatingModel())
    assert candidate.shortcoming == "it does not beat the average rating"
    assert candidate.evaluation.hit_gain.low < 0


def test_faces_get_no_credit_for_a_generous_panel():
    panel = [replace(each, rating=5 - (k % 7 == 0)) for k, each in enumerate(PANEL[:88])]
    found = evaluate(panel)
    assert found.mae[FACES] < found.mae[AVERAGE] - 0.1
    assert not found.faces_help


def test_left_out_viewers_ratings_do_not_reach_the_head():
    viewer = PANEL[0].viewer
    altered = [replace(each, rating=6 - each.rating) if each.viewer == viewer else each for each in PANEL]
    heads = [HeadFitter(panel).fit(without=viewer) for panel in (PANEL, altered)]
    assert heads[0].expression == heads[1].expression
    assert np.array_equal(heads[0].weights, heads[1].weights)


def test_head_finds_a_signal_that_only_the_network_sees():
    direction = np.random.default_rng(1).normal(0, 0.1, len(PANEL[0].change)).astype(np.float32)
    panel = [
        replace(each, expression=0, change=each.change + each.rating * direction) for each in PANEL[:110]
    ]
    assert evaluate(panel).faces_help


def test_adverts_that_tie_share_their_places():
    ratings = {"a": 5, "b": 4, "c": 4, "d": 1}
    assert [hit_ratio(list(order), ratings, 2) for order in ("ab", "bc", "dc")] == [0.75, 0.5, 0.25]


def test_too_few_viewers_give_no_verdict():
    with pytest.raises(UsageError, match=r"4 viewers .* 5 are needed"):
        evaluate(PANEL[:44])


def test_damaged_model_is_named(tmp_path):
    (tmp_path / FILE).write_bytes(b"half a file")
    with pytest.raises(UsageError, match="train it again"):
        RatingModel.in_use(ModelSettings(trained=tmp_path))
