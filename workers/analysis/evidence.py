"""A page or frame for a person to look at, with a box around what looked like smoking."""

import io
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from PIL import ImageDraw, ImageOps
from PIL.Image import Image

from schemas.models import ModelSettings
from workers.media import Source
from workers.media.pages import read_page
from workers.media.video import frame_at

if TYPE_CHECKING:
    from workers.encoders import Encoders


@dataclass(frozen=True)
class View:
    source: Source
    page: int
    second: int | None
    """Set for a video."""
    side: int
    """The most pixels of its long side."""
    boxed: bool


def as_jpeg(settings: ModelSettings, view: View) -> bytes:
    if view.second is None:
        image = read_page(view.source, view.page, side=view.side).image
    else:
        image = frame_at(view.source, view.second)
    shown = ImageOps.contain(image, (view.side, view.side)) if max(image.size) > view.side else image.copy()
    if view.boxed:
        _draw_box(shown, settings, image)
    jpeg = io.BytesIO()
    shown.save(jpeg, "JPEG", quality=88)
    return jpeg.getvalue()


def _draw_box(shown: Image, settings: ModelSettings, image: Image) -> None:
    from workers.smoking.locating import locate

    box = locate(_encoders(settings), settings, image)
    width, height = shown.size
    corners = (box.left * width, box.top * height, box.right * width, box.bottom * height)
    stroke = max(2, max(shown.size) // 300)
    # Yellow on black shows against any picture.
    ImageDraw.Draw(shown).rectangle(corners, outline="black", width=2 * stroke)
    ImageDraw.Draw(shown).rectangle(corners, outline="yellow", width=stroke)


@cache
def _encoders(settings: ModelSettings) -> "Encoders":
    from workers.encoders import Encoders

    return Encoders(settings)
