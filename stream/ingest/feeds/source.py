"""The one interface of all sources."""

import hmac
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Protocol

from schemas.feeds import FeedSettings
from schemas.messages import Origin
from stream.store.media import SharedShelf
from stream.workbench import Arrival, Workbench

Marks = Mapping[str, str]
"""A feed's position, in whatever form its source likes."""


class FeedError(Exception):
    """The source cannot be read now. The text is shown to people, so it never holds the address."""

    def __init__(self, text: str, wait_s: float = 0) -> None:
        super().__init__(text)
        self.wait_s = wait_s
        """How long the source asked to be left alone."""


@dataclass(frozen=True)
class Haul:
    """One step of a source. Its items and its marks are committed together or not at all."""

    arrivals: Sequence[Arrival] = ()
    marks: Mapping[str, str | None] = field(default_factory=dict)
    """Those that change. None removes one."""
    heard: bool = True
    """Whether this step shows that the source is alive."""
    rest_s: float = 0
    """How long to wait before the next step."""
    busy_s: float = 0
    """How long the next step may take, where that is known to be long."""
    missed: tuple[datetime, datetime] | None = None
    """Air time that went by before these items."""


class Source(Protocol):
    patience_s: float
    """How long it may go unheard, beyond a haul's `rest_s` and `busy_s`, before it counts as silent."""

    def read(self, marks: Marks) -> Generator[Haul, None, None]:
        """Go on from the marks, for ever. Each haul is committed, and shows in `marks`, before it resumes.

        It may block on its source, but not without end, and it asks for pauses through `rest_s`.
        After any exception it is called again, so it keeps nothing that must be right outside the marks.
        """
        ...


@dataclass(frozen=True)
class Feed:
    """What a source works with."""

    name: str
    settings: FeedSettings
    bench: Workbench
    media: SharedShelf

    @property
    def origin(self) -> Origin:
        return Origin(feed=self.name, title=self.settings.title or None, meta=self.settings.meta)

    @property
    def spool(self) -> Path:
        """Its own place for files on their way to the media store."""
        return self.bench.settings.home / "spool" / self.mark(self.name)

    def mark(self, text: str) -> str:
        """Stands for a name or address in the marks, which outlive an erasure and must not tell it."""
        return hmac.digest(self.bench.identifier.key, ascii(text).encode(), "sha256")[:16].hex()
