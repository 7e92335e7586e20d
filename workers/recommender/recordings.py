"""A recording from a webcam, as one frame for each half second."""

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, pairwise

import av
from PIL.Image import Image

from schemas.errors import UnreadableError
from schemas.viewings import MAX_RECORDING_SECONDS, SAMPLE_S
from workers.media import Source, video
from workers.media.containers import Track, open_track
from workers.media.frames import Decoded, FramePainter
from workers.recommender.reactions import FRAME_SIDE, Look, ReactionReader
from workers.recommender.running import Reaction

NO_PICTURE = "no picture"

_ROUNDING = 0.0011
"""Some containers round times to milliseconds."""


def reactions_in(reader: ReactionReader, source: Source) -> Iterator[Reaction | str]:
    for previous, look in pairwise(chain[Look | str]([NO_PICTURE], looks_in(reader, source))):
        yield look if isinstance(look, str) else reader.react(look, previous)


def looks_in(reader: ReactionReader, source: Source) -> Iterator[Look | str]:
    """For each half second in turn, its face or why it has none."""
    duration = video.duration(source)
    if duration > MAX_RECORDING_SECONDS:
        raise UnreadableError(f"a recording may last {MAX_RECORDING_SECONDS // 60} minutes; cut it in parts")
    count, done = math.ceil((duration - _ROUNDING) / SAMPLE_S), 0
    for sample, frame in _first_frames(source, count):
        yield from [NO_PICTURE] * (sample - done)
        yield reader.look(frame)
        done = sample + 1
    if not done:
        raise UnreadableError("none of its frames can be decoded; copy or export it again")
    # The last frame may only linger into a last half second.
    yield from [NO_PICTURE] * (count - done if count - done > 1 else 0)


def _first_frames(source: Source, count: int) -> Iterator[tuple[int, Image]]:
    painter, origin, due = FramePainter(FRAME_SIDE), None, 0
    with open_track(source) as track:
        for number, frame in enumerate(_decode(track)):
            time = (
                number / float(track.stream.guessed_rate or 25)
                if frame.pts is None
                else float(frame.pts * (track.stream.time_base or 0))
            )
            origin = time if origin is None else origin
            sample = int((time - origin + _ROUNDING) / SAMPLE_S)
            if due <= sample < count and not frame.is_corrupt:
                yield sample, painter.paint(Decoded(frame, track.pixel_shape))
                due = sample + 1


def _decode(track: Track) -> Iterator[av.VideoFrame]:
    decoder = track.open_decoder()
    for packet in chain(track.packets(), [None]):
        with suppress(av.FFmpegError):
            yield from decoder.decode(packet)
