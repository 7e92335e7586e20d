"""PDF pages, drawn by PDFium."""

import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import pypdfium2
from PIL.Image import Image

from schemas.errors import UnreadableError
from schemas.limits import MAX_TEXT_CHARACTERS
from schemas.values import storable
from workers.media import Source
from workers.media.sizes import scale_to
from workers.media.sources import open_source

# Mail and web servers leave lines before the header. Its second line tells it from a post that quotes one.
_HEADER = re.compile(rb"%PDF-|.{1,1024}%PDF-\d\.\d\s+(%|\d+ \d+ obj)", re.DOTALL)
_LOCKED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
_PDFIUM = threading.Lock()
"""PDFium must never run in two threads at once, even on different documents."""


def is_pdf(head: bytes) -> bool:
    # Binary formats have a NUL early on, and may hold a PDF as an attachment.
    header = _HEADER.match(head)
    return header is not None and b"\0" not in header[0]


def count_pages(source: Source) -> int:
    with _open(source) as document:
        return len(document)


def read_page(source: Source, number: int, side: int) -> tuple[Image, str]:
    with _open(source) as document:
        if not 1 <= number <= len(document):
            raise UnreadableError(f"there is no page {number}")
        page = document[number - 1]
        bitmap = page.render(scale=scale_to(side, *page.get_size()), rev_byteorder=True)
        image = bitmap.to_pil().convert("RGB")
        bitmap.close()
        # PDFium marks the hyphen of a word that was broken at the end of a line.
        text = re.sub("[\x02\ufffe]", "", _shown_text(page)).replace("\r\n", "\n")
        return image, storable(text.strip())


def _shown_text(page: pypdfium2.PdfPage) -> str:
    """Without what is cropped away, such as the other half of a spread."""
    layer = page.get_textpage()
    if layer.count_chars() > MAX_TEXT_CHARACTERS:
        raise UnreadableError(f"more than {MAX_TEXT_CHARACTERS:,} characters on one page; split the page")
    left, bottom, right, top = page.get_bbox()

    def is_shown(box: tuple[float, float, float, float]) -> bool:
        return bool(box[0] <= right and left <= box[2] and box[1] <= top and bottom <= box[3])

    if all(is_shown(layer.get_rect(number)) for number in range(layer.count_rects())):
        return str(layer.get_text_range())
    # Not `get_text_bounded`, which runs the lines of sideways print into each other.
    characters = (chr(pypdfium2.raw.FPDFText_GetUnicode(layer, at)) for at in range(layer.count_chars()))
    return "".join(
        each for at, each in enumerate(characters) if each.isspace() or is_shown(layer.get_charbox(at))
    )


@contextmanager
def _open(source: Source) -> Iterator[pypdfium2.PdfDocument]:
    with open_source(source) as file, _PDFIUM:
        try:
            with pypdfium2.PdfDocument(file) as document:
                yield document
        except pypdfium2.PdfiumError as error:
            if error.err_code in _LOCKED:
                raise UnreadableError("the PDF needs a password; save a copy without one") from error
            raise UnreadableError("the PDF is damaged or incomplete; copy or export it again") from error
