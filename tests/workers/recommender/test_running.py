from functools import reduce

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from schemas.panel import PanelSettings
from tests.panels import reaction
from workers.recommender.running import Running


def run(samples, start=None):
    return reduce(lambda running, each: running.after(*each), samples, start or Running())


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.permutations([(0, -1.5, 10), (1, 0.5, 20), (4, 9, 30), (5, 0.25, 0)]))
def test_order_of_samples_does_not_matter(samples):
    running = run((sample, reaction(lift, score)) for sample, lift, score in samples)
    assert running.series == bytes([10, 20, 0, 0, 30, 0])
    assert running.rating_sum == pytest.approx(1.5 + 3.5 + 5 + 3.25)


def test_switch_waits_for_enough_seconds_of_a_face_however_far_the_advert_has_played():
    sour, chosen = reaction(-1), PanelSettings(minimum_s=1.5)
    reports = [run((40 + k, sour) for k in range(n)).report(39 + n, sour, chosen)[0] for n in (1, 2, 3)]
    assert [(each.score, each.flagged) for each in reports] == [(2, False), (2, False), (2, True)]


def test_prediction_starts_from_the_adverts_mean():
    detection, _ = Running(expected=4.2).after(0, reaction(-0.5)).report(0, reaction(-0.5), PanelSettings())
    assert detection.score == detection.detail["instant"] == pytest.approx(3.7)


def test_threshold_is_part_of_the_models_identity():
    running = Running().after(0, reaction())
    assert len({running.report(0, reaction(), PanelSettings(switch_below=at))[1].id for at in (2, 3)}) == 2
