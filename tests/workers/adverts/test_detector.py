import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from schemas.models import ModelSettings
from tests.workers.adverts.pages import demo_pages
from workers.adverts import advert_detector
from workers.adverts.blanks import is_blank
from workers.encoders import Encoders
from workers.picture import Picture


@pytest.fixture(scope="module")
def detector():
    return advert_detector(Encoders(ModelSettings()), ModelSettings())


def detect(detector, images):
    return [found for (found,) in detector.detect([Picture(image) for image in images])]


def blank_pages():
    grain = np.random.default_rng(0).normal(235, 8, (634, 448)).clip(0, 255).astype(np.uint8)
    scanned = Image.fromarray(grain).convert("RGB")
    draw = ImageDraw.Draw(scanned)
    draw.rectangle((0, 0, 12, 634), "black")
    draw.circle((24, 200), 7, "black")
    draw.text((220, 610), "17", "black")
    noted = Image.new("RGB", (448, 634), "white")
    ImageDraw.Draw(noted).text((150, 310), "This page is intentionally left blank", "black", font_size=9)
    reverse = ImageOps.mirror(demo_pages()[0]).filter(ImageFilter.GaussianBlur(1))
    shows_through = Image.blend(Image.new("RGB", reverse.size, "ivory"), reverse, 0.1)
    plain = [Image.new("RGB", (448, 634), colour) for colour in ("white", "black", "crimson")]
    return [*plain, Image.new("RGB", (1, 1)), scanned, noted, shows_through]


def test_a_lone_logo_is_not_blank():
    page = Image.new("RGB", (448, 634), "white")
    ImageDraw.Draw(page).text((180, 300), "VELMORO", "crimson", font_size=24)
    assert not is_blank(page)


@pytest.mark.models
def test_blank_pages_are_no_adverts(detector):
    assert [(found.score, found.flagged) for found in detect(detector, blank_pages())] == [(0, False)] * 7


@pytest.mark.models
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_adverts_are_told_from_articles_in_colour_and_grey(detector, mode):
    found = detect(detector, [page.convert(mode).convert("RGB") for page in demo_pages()])
    assert [each.flagged for each in found] == [False, True, False, True]
    assert found[1].detail["industry"] == "tobacco"


@pytest.mark.models
def test_only_adverts_are_described(detector):
    article, advert = detect(detector, demo_pages()[:2])
    assert article.detail == {"industry": None, "source_type": None}
    assert advert.detail["source_type"] in {"magazine", "newspaper", "poster", "online"}
    assert len(bytes.fromhex(advert.detail["fingerprint"])) == 32
    assert advert.model == detector.card.id


@pytest.mark.models
def test_a_page_scores_the_same_alone_and_among_others(detector):
    alone = [detect(detector, [page])[0].score for page in demo_pages()]
    assert [found.score for found in detect(detector, demo_pages())] == pytest.approx(alone, abs=1e-4)
    assert detector.detect([]) == []


@pytest.mark.models
def test_a_plain_article_costs_no_second_encoder(detector):
    article = Picture(demo_pages()[0])
    detector.detect([article])
    assert set(article.embeddings) == {"clip"}
