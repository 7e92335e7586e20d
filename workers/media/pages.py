"""The pages of a scan: a picture, a multi-page TIFF or a PDF."""

from dataclasses import dataclass

from PIL.Image import Image

from schemas.errors import UnreadableError
from schemas.limits import MAX_PAGES
from workers.media import Source, pdf, pictures
from workers.media.sources import read_head


@dataclass(frozen=True)
class Page:
    image: Image
    """Upright RGB."""
    text: str
    """A PDF's text layer. Empty for pictures."""


def count_pages(source: Source) -> int:
    """Count without decoding. Thumbnails and the frames of an animation are not pages."""
    count = pdf.count_pages(source) if pdf.is_pdf(read_head(source)) else pictures.count_pages(source)
    if count > MAX_PAGES:
        raise UnreadableError(f"more than {MAX_PAGES:,} pages; split the file")
    return count


def read_page(source: Source, number: int = 1, *, side: int = 448) -> Page:
    """Read a page, counted from 1, with a short side of about `side`. Only PDFs are ever enlarged."""
    if pdf.is_pdf(read_head(source)):
        return Page(*pdf.read_page(source, number, side))
    return Page(pictures.read_page(source, number, side), text="")
