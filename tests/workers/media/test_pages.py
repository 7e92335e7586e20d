import struct

import numpy as np
import pypdfium2
import pytest
from PIL import Image, ImageOps, TiffImagePlugin

from schemas.errors import UnreadableError
from tests.samples import difference, picture, write_pages, write_picture, write_text_pdf
from workers.media import pages, sizes
from workers.media.pages import count_pages, read_page

ORIENTATION = 0x0112
GREY = picture().convert("L")


@pytest.mark.parametrize(
    "form", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "BMP", "GIF", "JPEG2000", "PPM", "PDF"]
)
def test_content_decides_the_format(tmp_path, form):
    path = write_picture(tmp_path / "wrong.DOC", format=form)
    for source in (path, path.read_bytes()):
        assert count_pages(source) == 1
        assert read_page(source).image.mode == "RGB"
        assert difference(read_page(source).image, picture()) < 4


def test_heic_is_read(request):
    """The file is `picture()` as saved by pillow-heif. Nothing that the project installs writes HEIC."""
    assert difference(read_page(request.path.with_name("picture.heic")).image, picture()) < 4


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp", "a.tif", "a.avif"])
@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(2, "FLIP_LEFT_RIGHT"), (3, "ROTATE_180"), (6, "ROTATE_90"), (8, "ROTATE_270")],
)
def test_exif_orientation_is_undone_once(tmp_path, name, orientation, stored):
    exif = Image.Exif()
    exif[ORIENTATION] = orientation
    picture().transpose(Image.Transpose[stored]).save(tmp_path / name, exif=exif)
    image = read_page(tmp_path / name, side=60).image
    assert image.size == (80, 60)
    assert difference(image, picture()) < 4


@pytest.mark.parametrize("name", ["a.jpg", "a.png", "a.webp"])
def test_faulty_exif_costs_no_picture(tmp_path, name):
    resolution_as_text = struct.pack("<HHI4s", 0x011A, 2, 3, b"72")
    turned = struct.pack("<HHII", ORIENTATION, 3, 1, 6)
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + turned + resolution_as_text + bytes(4)
    picture().transpose(Image.Transpose.ROTATE_90).save(tmp_path / name, exif=exif)
    assert difference(read_page(tmp_path / name).image, picture()) < 4
    picture().save(tmp_path / name, exif=b"Exif\0\0nothing of the kind")
    assert difference(read_page(tmp_path / name).image, picture()) < 4


@pytest.mark.parametrize(
    ("name", "stored", "twin"),
    [
        ("cmyk.jpg", picture().convert("CMYK"), picture()),
        ("palette.png", picture().quantize(), picture()),
        ("bilevel.tif", GREY.convert("1"), GREY),
        ("16-bit.png", Image.fromarray(np.asarray(GREY, "u2") * 257), GREY),
        ("16-bit.pgm", Image.fromarray(np.asarray(GREY, "u2") * 257), GREY),
        ("big-endian.tif", Image.fromarray((np.asarray(GREY, "u2") * 256).astype(">u2")), GREY),
        ("float.tif", Image.fromarray(np.asarray(GREY, "f4") / 255), GREY),
        ("ink.png", Image.merge("LA", (Image.new("L", GREY.size), ImageOps.invert(GREY))), GREY),
    ],
)
def test_every_pixel_form_looks_like_its_twin(tmp_path, name, stored, twin):
    stored.save(tmp_path / name)
    assert difference(read_page(tmp_path / name, side=60).image, twin) < 4


def test_a_transparent_palette_entry_is_white(tmp_path):
    Image.new("P", (9, 9)).save(tmp_path / "a.png", transparency=0)
    assert read_page(tmp_path / "a.png").image.getpixel((4, 4)) == (255, 255, 255)


def test_a_fax_gets_its_true_shape(tmp_path):
    Image.new("1", (200, 150)).save(tmp_path / "a.tif", dpi=(200, 100))
    assert read_page(tmp_path / "a.tif").image.size == (200, 300)


@pytest.mark.parametrize(
    ("size", "expected"), [((2000, 3000), (448, 672)), ((160, 120), (160, 120)), ((300, 35840), (30, 3584))]
)
def test_pictures_are_reduced_and_never_enlarged(tmp_path, size, expected):
    assert read_page(write_picture(tmp_path / "a.jpg", size=size)).image.size == expected


@pytest.mark.parametrize("name", ["a.tif", "a.pdf"])
def test_pages_come_in_order(tmp_path, name):
    path = write_pages(tmp_path / name, [picture(seed) for seed in range(3)])
    assert count_pages(path) == 3
    assert all(difference(read_page(path, seed + 1).image, picture(seed)) < 4 for seed in range(3))
    for number in (0, 4):
        with pytest.raises(UnreadableError, match=f"no page {number}"):
            read_page(path, number)


@pytest.mark.parametrize("name", ["a.mpo", "a.png", "a.webp"])
def test_further_frames_are_not_pages(tmp_path, name):
    assert count_pages(write_pages(tmp_path / name, [picture(0), picture(1)])) == 1


def test_a_tiff_thumbnail_is_not_a_page(tmp_path):
    with TiffImagePlugin.AppendingTiffWriter(tmp_path / "a.tif", new=True) as file:
        for seed, subfile_type in enumerate([0, 1, 2]):
            picture(seed).save(file, "TIFF", tiffinfo={254: subfile_type})
            file.newFrame()
    assert count_pages(tmp_path / "a.tif") == 2
    assert difference(read_page(tmp_path / "a.tif", 2).image, picture(2)) < 1


def test_a_long_pdf_gives_each_page_its_text(tmp_path):
    path = write_text_pdf(tmp_path / "a.pdf", [f"This is page {n}" for n in range(1, 601)])
    assert count_pages(path) == 600
    assert read_page(path, 599).text == "This is page 599"


@pytest.mark.parametrize("sideways", [False, True])
def test_text_that_is_cropped_away_is_not_on_the_page(tmp_path, sideways):
    lines = "A ciga-\nrette for you\nand me" + "\n" * 15 + "The other half"
    with pypdfium2.PdfDocument(write_text_pdf(tmp_path / "a.pdf", [lines], size=(800, 800))) as spread:
        page = spread[0]
        if sideways:
            for line in page.get_objects():
                line.transform(pypdfium2.PdfMatrix(0, 1, -1, 0, 800, 0))
            page.gen_content()
            page.set_rotation(90)
        page.set_cropbox(*((0, 0, 400, 800) if sideways else (0, 400, 800, 800)))
        spread.save(tmp_path / "half.pdf")
    assert read_page(tmp_path / "half.pdf").text == "A cigarette for you\nand me"


def test_a_word_broken_over_two_lines_is_whole(tmp_path):
    path = write_text_pdf(tmp_path / "a.pdf", ["She lit a ciga-\nrette and left"])
    assert read_page(path).text == "She lit a cigarette and left"


@pytest.mark.parametrize(
    ("size", "rotate", "expected"),
    [((100, 200), 0, (448, 896)), ((100, 200), 90, (896, 448)), ((14000, 7000), 0, (896, 448))],
)
def test_pdf_pages_are_drawn_upright_at_the_size_asked_for(tmp_path, size, rotate, expected):
    page = read_page(write_text_pdf(tmp_path / "a.pdf", ["a"], size=size, rotate=rotate))
    assert page.image.size == pytest.approx(expected, abs=1)


def test_each_unreadable_file_names_its_cause(tmp_path):
    jpeg = write_picture(tmp_path / "a.jpg").read_bytes()
    pdf = write_text_pdf(tmp_path / "a.pdf", ["a"]).read_bytes()
    lock = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >> /Root" % (b"a" * 64, b"b" * 64)
    for cause, source in [
        ("the file is empty", b""),
        ("picture is damaged or incomplete", jpeg[: len(jpeg) // 2]),
        ("PDF is damaged or incomplete", pdf[:40]),
        ("needs a password", pdf.replace(b"/Root", lock)),
        ("not a picture or PDF", b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 9 9\n"),
        ("No such file", tmp_path / "missing"),
    ]:
        with pytest.raises(UnreadableError, match=cause) as caught:
            read_page(source)
        assert str(tmp_path) not in str(caught.value)


def test_a_picture_that_claims_billions_of_pixels_is_refused_undecoded():
    with pytest.raises(UnreadableError, match="million pixels"):
        read_page(b"P5 90000 90000 255\n")


def test_limits_hold_for_pixels_and_pages(tmp_path, monkeypatch):
    path = write_pages(tmp_path / "a.tif", [picture(size=(9, 9)), picture()])
    monkeypatch.setattr(sizes, "MAX_PIXELS", 100)
    monkeypatch.setattr(pages, "MAX_PAGES", 1)
    with pytest.raises(UnreadableError, match="pixels"):
        read_page(path, 2)
    with pytest.raises(UnreadableError, match="more than 1 pages"):
        count_pages(path)
