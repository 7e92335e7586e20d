"""The settings of one feed: a `[feeds.NAME]` table of `mediawatch.toml`."""

from typing import Annotated, Literal

from pydantic import Field

from schemas.audit import Retention
from schemas.values import Frozen, Task

OcrChoice = Literal["adverts", "all", "none"]


class FeedSettings(Frozen):
    ocr: OcrChoice = "adverts"
    """Which pages OCR reads. The pictures of posts are read unless this is `none`."""
    thresholds: dict[Task, Annotated[float, Field(gt=0, lt=1)]] = {}
    """The score at which a task flags in this feed, in place of its model's own."""
    retention: Retention = Retention()
