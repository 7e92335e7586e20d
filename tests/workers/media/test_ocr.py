import pytest
from PIL import Image, ImageDraw, ImageFont

from schemas.models import ModelSettings
from workers.cores import on_all_cores
from workers.media.ocr import Ocr

pytestmark = pytest.mark.models


@pytest.fixture(scope="module")
def ocr():
    return Ocr(ModelSettings())


def page(*columns, font=None):
    image = Image.new("RGB", (1000, 400), "white")
    for number, text in enumerate(columns):
        ImageDraw.Draw(image).text((40 + 500 * number, 60), text, "black", font or ImageFont.load_default(34))
    return image


@pytest.mark.parametrize(
    "text",
    [
        "A nők gyűrűje és a dohány íze örök",
        "Perché la qualità è già così più buona",
        "Größe, façade, niño, żółć, příliš",
    ],
)
def test_accents_are_kept(ocr, text):
    try:
        font = ImageFont.truetype("DejaVuSans.ttf", 40)
    except OSError:
        pytest.skip("needs the font DejaVu Sans: Pillow's own has no accents")
    assert ocr.read(page(text, font=font)) == text


def test_columns_do_not_mix_and_broken_words_are_joined(ocr):
    text = ocr.read(page("Enjoy a smooth ciga-\nrette after dinner.", "The offer ends\non the first of May."))
    assert sorted(text.splitlines()) == [
        "Enjoy a smooth cigarette after dinner.",
        "The offer ends on the first of May.",
    ]


@pytest.mark.parametrize("degrees", [3, 90, 180, 270])
def test_a_turned_page_is_read(ocr, degrees):
    turned = page("Fresh bread is baked here\nevery single morning.").rotate(
        degrees, Image.BICUBIC, expand=True, fillcolor="white"
    )
    assert ocr.read(turned) == "Fresh bread is baked here every single morning."


def test_pages_read_side_by_side_keep_their_own_text(ocr):
    texts = ["Fresh bread", "The offer ends in May.", "Open daily", "Ask for a brochure today."]
    assert on_all_cores(ocr.read, [page(text) for text in texts]) == texts


@pytest.mark.parametrize("size", [(1, 1), (600, 800), (9000, 3)])
def test_a_picture_without_text_gives_none(ocr, size):
    assert ocr.read(Image.new("RGB", size, "white")) == ""
