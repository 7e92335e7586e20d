"""A video as its seconds, counted from the first frame, each with one picture."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from PIL.Image import Image

from schemas.detections import Gap
from schemas.errors import UnreadableError
from workers.media import Source
from workers.media.decoding import decode_choices
from workers.media.frames import FramePainter
from workers.media.timeline import count_seconds, read_timeline

__all__ = ["Second", "count_seconds", "duration", "frame_at", "read_seconds"]

_NO_PICTURE = "the video is missing or damaged here"


@dataclass(frozen=True)
class Second:
    start_s: float
    end_s: float
    image: Image
    """Upright RGB with square pixels and no black bars."""


def duration(source: Source) -> float:
    """Seconds from the first frame to the end of the last, by the frames' own times. Nothing is decoded."""
    return read_timeline(source).duration


def read_seconds(
    source: Source, start: int = 0, end: int | None = None, *, side: int = 448
) -> Iterator[Second | Gap]:
    """Seconds and gaps that tile the range exactly. Any split gives the same seconds and pixels."""
    for is_gap, stretch in groupby(_read(source, start, end, side), key=lambda each: isinstance(each, Gap)):
        if is_gap:
            gaps = list(stretch)
            yield Gap(start_s=gaps[0].start_s, end_s=gaps[-1].end_s, reason=_NO_PICTURE)
        else:
            yield from stretch


def frame_at(source: Source, second: int) -> Image:
    """The frame that `read_seconds` chose for this second, at full size."""
    for found in _read(source, second, second + 1, side=None):
        if isinstance(found, Second):
            return found.image
    raise UnreadableError(f"the video has no picture at second {second}")


def _read(source: Source, start: int, end: int | None, side: int | None) -> Iterator[Second | Gap]:
    timeline = read_timeline(source)
    count = len(timeline.choices)
    seconds = range(max(0, start), count if end is None else min(end, count))
    choices = [timeline.choices[second] for second in seconds]
    frames = decode_choices(source, timeline, [choice for choice in choices if choice])
    painter = FramePainter(side)
    for second, choice in zip(seconds, choices, strict=True):
        start_s, end_s = float(second), timeline.duration if second == count - 1 else second + 1.0
        frame = next(frames) if choice else None
        if frame is None:
            yield Gap(start_s=start_s, end_s=end_s, reason=_NO_PICTURE)
        else:
            yield Second(start_s, end_s, painter.paint(frame))
