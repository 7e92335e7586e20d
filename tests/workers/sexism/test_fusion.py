import numpy as np
import pytest

from workers.sexism.fusion import Fusion, choose_fusion


def scores(count):
    return np.random.default_rng(0).uniform(0.01, 0.99, (count, 2))


@pytest.mark.parametrize(
    ("visual", "text", "fused"),
    [(0.2, 0.7, 0.7), (0.9, 0.1, 0.9), (None, 0.3, 0.3), (0.4, None, 0.4), (None, None, 0)],
)
def test_the_or_rule_takes_the_higher_score(visual, text, fused):
    assert Fusion().score(visual, text) == fused


def test_a_learned_fusion_takes_over_where_pictures_mislead():
    pairs = scores(200)
    fusion = choose_fusion(pairs.tolist(), pairs[:, 1] > 0.5, 0.5)
    assert fusion.score(0.95, 0.1) < 0.5 < fusion.score(0.05, 0.9)
    assert fusion.score(0.95, None) == 0.95
    assert 0 <= fusion.score(0, 1) <= 1


def test_the_or_rule_stays_where_it_is_right():
    pairs = scores(200)
    assert choose_fusion(pairs.tolist(), pairs.max(axis=1) >= 0.5, 0.5) == Fusion()


def test_a_few_labels_do_not_unseat_the_or_rule():
    pairs = scores(15)
    assert choose_fusion(pairs.tolist(), pairs[:, 1] > 0.5, 0.5) == Fusion()
