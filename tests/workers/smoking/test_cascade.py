import pytest
from PIL import Image

from schemas.models import ModelSettings
from tests.samples import picture
from workers.encoders.calibration import calibration_pixels
from workers.media.pages import read_page
from workers.picture import Picture
from workers.smoking.locating import locate

pytestmark = pytest.mark.models


def detect(cascade, *images):
    return cascade.detect([[Picture(image) for image in images]])[0]


def in_a_wide_shot(image, height=150):
    frame = Image.fromarray(calibration_pixels()[24]).resize((796, 448))
    frame.paste(image.resize((height, height)), (560, 250))
    return frame


def test_each_picture_of_each_clip_gets_one_detection(cascade):
    found = cascade.detect([[Picture(picture(0)), Picture(picture(1))], [], [Picture(picture(2))]])
    assert [len(clip) for clip in found] == [2, 0, 1]
    assert {(each.task, each.model) for clip in found for each in clip} == {("smoking", cascade.card.id)}


def test_blank_odd_and_ordinary_pictures_are_not_flagged(cascade):
    blanks = [Image.new("RGB", size, colour) for size in [(1, 1), (900, 3)] for colour in ("black", "white")]
    ordinary = [Image.fromarray(pixels) for pixels in calibration_pixels()[::3]]
    assert not any(found.flagged for found in detect(cascade, *blanks, *ordinary))


def test_siglip_sees_only_what_the_filter_passes(cascade, smoker):
    cat, candidate = Picture(Image.fromarray(calibration_pixels()[6])), Picture(smoker)
    cascade.detect([[cat, candidate]])
    assert (set(cat.embeddings), set(candidate.embeddings)) == ({"clip"}, {"clip", "siglip"})


def test_a_flag_says_what_is_smoked(cascade, portraits):
    found = detect(cascade, *(read_page(path).image for path in portraits[0][:2]))
    assert [(each.flagged, each.detail["product"]) for each in found] == [(True, "cigarette"), (True, "vape")]


def test_a_score_does_not_depend_on_its_clip_or_batch(cascade, portraits, bystander):
    smokers = [read_page(path).image for path in portraits[0]]
    images = [picture(0), bystander, *smokers[:2], *map(in_a_wide_shot, smokers)]
    together = detect(cascade, *images)
    assert {found.detail["stage"] for found in together} == {"filter", "whole", "close-up"}
    for image, found in zip(images, together, strict=True):
        (alone,) = detect(cascade, image)
        assert (alone.score, alone.detail) == (pytest.approx(found.score, abs=1e-4), found.detail)


def test_a_close_up_finds_smoking_that_is_small_in_the_frame(cascade, portraits):
    found = detect(cascade, *(in_a_wide_shot(read_page(path).image) for path in portraits[0]))
    assert sum(each.flagged and each.detail["stage"] == "close-up" for each in found) >= 2


def test_the_box_is_on_the_smoker(encoders, smoker):
    box = locate(encoders, ModelSettings(), in_a_wide_shot(smoker, 190))
    assert 560 < 796 * (box.left + box.right) / 2 < 750
    assert 250 < 448 * (box.top + box.bottom) / 2 < 440


@pytest.mark.parametrize(("mode", "size"), [("RGB", (1, 1)), ("L", (900, 3))])
def test_any_picture_gets_a_box_inside_it(encoders, mode, size):
    box = locate(encoders, ModelSettings(), Image.new(mode, size))
    assert 0 <= box.left < box.right <= 1
    assert 0 <= box.top < box.bottom <= 1
