"""Picture files, decoded by Pillow into upright RGB."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import islice

import numpy as np
import pi_heif
from PIL import Image, ImageCms, ImageOps, ImageSequence
from PIL.TiffImagePlugin import TiffImageFile

from schemas.errors import UnreadableError
from schemas.limits import MAX_PAGES, MAX_PIXELS
from workers.media import Source
from workers.media.sizes import check_pixels, reduced, too_many_pixels
from workers.media.sources import open_source, read_head

pi_heif.register_heif_opener()
Image.MAX_IMAGE_PIXELS = MAX_PIXELS

# Pillow knows more formats, but hands some of them to other programs.
_SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c-\x7c]\0\0\0",
    "AVIF": rb"....ftyp(avif|avis|mif1)",
    "HEIF": rb"....ftyp(hei[cxms]|hev[cxms]|msf1)",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "PPM": rb"P[1-6]\s+(#[^\n]*\s+)*\d+\s+\d+\s",
}
_SIGNATURE = re.compile(b"|".join(_SIGNATURES.values()), re.DOTALL)
_NEW_SUBFILE_TYPE = 254
_THUMBNAIL_OR_MASK = 0b101


def is_picture(head: bytes) -> bool:
    return _SIGNATURE.match(head) is not None


def is_animated_gif(source: Source) -> bool:
    if not re.match(_SIGNATURES["GIF"], read_head(source)):
        return False
    with _open(source) as image:
        return getattr(image, "is_animated", False)


def count_pages(source: Source) -> int:
    """Counting stops once it is past the limit."""
    with _open(source) as image:
        return sum(1 for _ in islice(_pages(image), MAX_PAGES + 1))


def read_page(source: Source, number: int, side: int) -> Image.Image:
    with _open(source) as image:
        page = next((page for n, page in enumerate(_pages(image), 1) if n == number), None)
        if page is None:
            raise UnreadableError(f"there is no page {number}")
        check_pixels(*page.size)
        page.draft(None, reduced(side, *page.size))
        _turn_upright(page)
        size = reduced(side, *_true_shape(page))
        small = _continuous_tone(page).resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
        return _on_white(small, page.info.get("icc_profile"))


@contextmanager
def _open(source: Source) -> Iterator[Image.Image]:
    if not is_picture(read_head(source)):
        raise UnreadableError("not a picture or PDF in a known format; save it as JPEG, PNG, TIFF or PDF")
    with open_source(source) as file:
        try:
            with Image.open(file, formats=list(_SIGNATURES)) as image:
                yield image
        except (UnreadableError, MemoryError):
            raise
        except Image.DecompressionBombError as error:
            raise too_many_pixels() from error
        except Exception as error:  # Pillow's decoders raise a dozen unrelated types
            raise UnreadableError("the picture is damaged or incomplete; copy or export it again") from error


def _pages(image: Image.Image) -> Iterator[Image.Image]:
    """Turn the one image to each of its pages."""
    if not isinstance(image, TiffImageFile) or not image.is_animated:
        yield image
        return
    for frame in ImageSequence.Iterator(image):
        if not image.tag_v2.get(_NEW_SUBFILE_TYPE, 0) & _THUMBNAIL_OR_MASK:
            yield frame


def _turn_upright(page: Image.Image) -> None:
    """Cameras and editors write faulty EXIF, and that costs no picture."""
    page.load()
    with suppress(SyntaxError):
        page.getexif()
    # Pillow remembers what it has read. Left with the originals, it would write them anew, and fail.
    for name in ("exif", "Raw profile type exif"):
        page.info.pop(name, None)
    ImageOps.exif_transpose(page, in_place=True)


def _true_shape(page: Image.Image) -> tuple[float, float]:
    """A fax has half as many lines to the inch as it has dots along them."""
    across, down = page.info.get("dpi", (1, 1))
    is_fax = page.mode == "1" and 0 < down < across <= 4 * down
    return page.width, page.height * (float(across / down) if is_fax else 1)


def _continuous_tone(page: Image.Image) -> Image.Image:
    """Eight bits a channel and no palette, for resizing. Pillow alone would clip deeper greys."""
    if page.mode.startswith(("I", "F")):
        levels = np.asarray(page)
        white = next((top for top in (1, 255) if page.mode == "F" and levels.max() <= top), 65535)
        grey = np.multiply(levels, 255 / white, dtype=np.float32)
        return Image.fromarray(grey.clip(0, 255, out=grey).round(out=grey).astype(np.uint8))
    if page.has_transparency_data:
        return page.convert("RGBA")
    if page.mode in ("L", "RGB", "CMYK"):
        return page
    return page.convert("L" if page.mode == "1" else "RGB")


def _on_white(page: Image.Image, profile: bytes | None) -> Image.Image:
    """As it would look on paper: inks by their colour profile, and white behind what is transparent."""
    if page.mode == "CMYK" and profile and profile[16:20] == b"CMYK":
        inks = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.buildTransform(inks, ImageCms.createProfile("sRGB"), "CMYK", "RGB").apply(page)
    if page.mode == "RGBA":
        page = Image.alpha_composite(Image.new("RGBA", page.size, "white"), page)
    return page.convert("RGB")
