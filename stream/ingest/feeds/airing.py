"""Give the segments of a live stream air times that abut exactly, so that each second counts once."""

from collections.abc import Mapping
from datetime import datetime, timedelta

from schemas.messages import Segment, Stored
from stream.ingest.feeds.source import Feed, Haul, Marks

SILENT_AFTER_S = 20
MOST_AHEAD_S = 30
"""How far air times may run ahead of this machine's clock, where the stream states none."""


def aired_until(marks: Marks) -> datetime | None:
    return datetime.fromisoformat(marks["aired_until"]) if "aired_until" in marks else None


def settle(expected: datetime | None, told: datetime, early_s: float, late_s: float) -> datetime:
    """Go on where the last segment ended, unless the clock tells a time that is further off than it errs."""
    return expected if expected and -early_s <= (told - expected).total_seconds() <= late_s else told


def air(
    feed: Feed,
    marks: Marks,
    media: Stored,
    at: datetime | None,
    stated_s: float,
    more: Mapping[str, str] = {},
) -> Haul:
    """One segment. Its own frames tell its length; `stated_s` counts only where they cannot be read."""
    arrivals = feed.bench.take_apart(Segment(**dict(feed.origin) | {"at": at}, media=media))
    piece = arrivals[0].item.piece
    seconds = piece.duration_s if piece else stated_s
    if at is None:
        return Haul(arrivals, more)
    until = aired_until(marks)
    return Haul(
        arrivals,
        {**more, "aired_until": (at + timedelta(seconds=seconds)).isoformat()},
        busy_s=max(0, min(seconds, 60) * 1.5 - SILENT_AFTER_S / 2),
        missed=(until, at) if until and until < at else None,
    )
