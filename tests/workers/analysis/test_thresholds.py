import pytest

from schemas.models import ModelSettings
from tests.workers.adverts.pages import demo_pages
from workers.analysis.detectors import Detectors
from workers.picture import Picture
from workers.text import Passage

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def shipped():
    return Detectors(ModelSettings())


def test_what_a_lower_threshold_flags_is_described_like_any_flag(shipped):
    eager = shipped.using(ModelSettings(thresholds={"advert": 1e-9, "smoking": 1e-9}))
    picture = Picture(demo_pages()[0])
    (before,), (after,) = (each.smoking.detect([[picture]])[0] for each in (shipped, eager))
    assert (before.flagged, after.flagged, after.score) == (False, True, before.score)
    assert after.model != before.model
    assert after.detail["product"]
    assert eager.advert.detect([picture])[0][0].detail["industry"]
    assert eager.encoders is shipped.encoders
    assert eager.reader.encoder is shipped.reader.encoder


def test_the_threshold_of_terms_moves_both_ways(shipped):
    def terms(threshold):
        detectors = shipped.using(ModelSettings(thresholds={"tobacco_term": threshold}))
        (found,) = detectors.terms.detect([Passage("He lit a cigarette in the rain.")])
        return [(each.detail["term"], each.flagged) for each in found]

    assert terms(None) == [("cigarette", True)]
    assert terms(1 - 1e-15) == [("cigarette", False)]
    assert len(terms(1e-12)) > 1
