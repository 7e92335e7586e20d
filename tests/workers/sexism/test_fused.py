import pytest
from PIL import Image, ImageDraw

from schemas.models import ModelSettings
from tests.samples import picture
from workers.encoders import Encoders
from workers.learning.material import batches, image_of
from workers.learning.selection import select_examples
from workers.picture import Picture
from workers.sexism import Content, sexism_detector
from workers.sexism.salience import salient_region
from workers.text import Passage, TextReader

SLOGAN = "Women are too dim to understand engines, so leave the car to your husband."


@pytest.fixture(scope="module")
def detector():
    settings = ModelSettings()
    return sexism_detector(Encoders(settings), TextReader(settings), settings)


def content(text="", *images):
    return Content([Picture(image) for image in images], [Passage(text)])


def test_the_salient_region_closes_in_on_what_stands_out():
    image = Image.new("RGB", (400, 300), "grey")
    ImageDraw.Draw(image).circle((320, 80), 30, "red")
    region = salient_region(image)
    reds = [{colour: count for count, colour in each.getcolors()}[255, 0, 0] for each in (image, region)]
    assert reds[0] == reds[1]
    assert region.width * region.height < 400 * 300 / 4
    assert salient_region(Image.new("RGB", (1, 1))).size == (1, 1)


@pytest.mark.models
def test_a_flag_quotes_its_sentence_and_names_its_form(detector):
    [[found]] = detector.detect([content(f"The offer ends in May. {SLOGAN} Open daily.", picture())])
    assert found.flagged
    assert found.detail["quote"] == SLOGAN
    assert found.detail["form"] in {"stereotype", "dominance"}
    assert found.score == found.detail["text"] > found.detail["visual"]


@pytest.mark.models
def test_a_headline_is_not_drowned_by_the_rest_of_its_advert(detector):
    headline = "Girls do laundry,\nboys do science."
    copy = "Six bedrooms and nine bathrooms on seven acres, with views of the slopes. Call 435 640 7441.\n"
    alone, advert = (
        found
        for (found,) in detector.detect([content(headline), content(f"{copy}{headline}\n{copy}", picture())])
    )
    assert advert.flagged
    assert advert.score >= alone.score
    assert advert.detail["quote"] == headline


@pytest.mark.models
def test_either_part_may_be_missing(detector):
    found = [
        each for (each,) in detector.detect([content("Good morning."), content(" ", picture()), content()])
    ]
    missing = [[name for name in ("visual", "text") if each.detail[name] is None] for each in found]
    assert missing == [["visual"], ["text"], ["visual", "text"]]
    assert not any(each.flagged or each.detail["form"] or each.detail["quote"] for each in found)


@pytest.mark.models
def test_each_post_is_scored_by_its_own_worst_picture(detector):
    alone = [detector.detect([content("", picture(seed))])[0][0].score for seed in range(3)]
    together = detector.detect(
        [content("", picture(0), picture(1)), content(SLOGAN), content("", picture(2))]
    )
    album, text, single = (found.detail["visual"] for (found,) in together)
    assert text is None
    assert [album, single] == pytest.approx([max(alone[:2]), alone[2]], rel=1e-3)


@pytest.mark.models
@pytest.mark.accuracy
@pytest.mark.parametrize(
    ("data", "where", "most"), [("ordinary/pictures", ["half=left-out"], 0.01), ("ads/colour-ads", [], 0.05)]
)
def test_ordinary_pictures_are_seldom_flagged(detector, eval_data, data, where, most):
    """Without OCR, which would triple the time."""
    flags = [
        found.flagged
        for batch in batches(select_examples([], negatives=[eval_data / data], where=where))
        for (found,) in detector.detect([content("", image_of(example)) for example in batch])
    ]
    print(f"{sum(flags)} of {len(flags)} flagged")
    assert sum(flags) / len(flags) < most
