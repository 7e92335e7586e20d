import pytest

from benchmarks.learning import curve, read_source
from schemas.models import ModelSettings
from workers.analysis.detectors import Detectors
from workers.learning.teaching import Taught

pytestmark = [pytest.mark.models, pytest.mark.accuracy]


def test_a_hundred_reviews_cut_the_errors_in_hindi_by_a_third_and_spare_english(eval_data):
    detectors = Detectors(ModelSettings())
    hindi, english = (
        read_source("sexism", eval_data, f"sexism-text/hatecheck-women language={language}", most, detectors)
        for language, most in (("hi", 800), ("en", 200))
    )
    shipped = Taught.load(ModelSettings(), detectors.card("sexism"))
    *_, fall, in_its_own_feed, _ = curve(shipped, hindi, [english], draws=20, sample_share=0.1)
    assert int(fall.removesuffix("%")) > 33
    assert float(in_its_own_feed) > -1
