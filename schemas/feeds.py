"""The settings of one feed: a `[feeds.NAME]` table of `mediawatch.toml`."""

from typing import Literal

from schemas.values import Frozen

OcrChoice = Literal["adverts", "all", "none"]


class FeedSettings(Frozen):
    ocr: OcrChoice = "adverts"
    """Which pages OCR reads. The pictures of posts are read unless this is `none`."""
