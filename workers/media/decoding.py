"""Decode the chosen frames of a video, and as few others as they need.

Each group of frames is decoded afresh from its keyframe, in the same way whichever range is being read.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import groupby
from typing import Literal

import av
from av.video.frame import VideoFrame

from workers.media import Source
from workers.media.frames import Decoded
from workers.media.packets import Keyframe
from workers.media.seeking import Cursor, open_at
from workers.media.timeline import Choice, Timeline
from workers.media.wipes import is_wiped

Skip = Literal["DEFAULT", "NONREF"]
"""Which unwanted frames the decoder leaves out: none, or those that nothing refers to."""


class _DamageError(Exception):
    """Every later frame of the group may build on a broken one."""


def decode_choices(source: Source, timeline: Timeline, choices: Sequence[Choice]) -> Iterator[Decoded | None]:
    """A frame for each choice in turn, or None where it is damaged."""
    cursor: Cursor | None = None
    with ExitStack() as opened:
        for keyframe, group in groupby(choices, key=lambda choice: choice.keyframe):
            if cursor is None or cursor.number > keyframe.number:
                opened.close()
                cursor = opened.enter_context(open_at(source, timeline, keyframe))
            cursor.skip_to(keyframe.number)
            quick = _QuickGroup(cursor, keyframe, timeline.groups[keyframe])
            is_damaged = False
            for choice in group:
                frame = quick.frame(choice.number)
                if frame is None and not is_damaged:
                    try:
                        frame = _decode_carefully(source, timeline, choice)
                    except _DamageError:
                        is_damaged = True
                yield None if frame is None else Decoded(frame, cursor.track.pixel_shape)


class _QuickGroup:
    """Skips the frames that nothing refers to, and stops at the group's last chosen frame."""

    def __init__(self, cursor: Cursor, keyframe: Keyframe, chosen: Sequence[int]) -> None:
        self._places = {number: place for place, number in enumerate(chosen)}
        self._frames = _sound_frames(cursor, keyframe, self._places, skip="NONREF")
        self._place = -1
        self._frame: VideoFrame | None = None

    def frame(self, number: int) -> VideoFrame | None:
        """Frames must be asked for in the order in which they are shown."""
        with suppress(StopIteration, _DamageError):
            while self._place < self._places[number]:
                found, self._frame = next(self._frames)
                self._place = self._places[found]
        return self._frame if self._place == self._places[number] else None


def _decode_carefully(source: Source, timeline: Timeline, choice: Choice) -> VideoFrame | None:
    """Decode every frame, from one group earlier: some streams take a whole group to build up a picture.

    Where the chosen packet shows nothing by itself, the next one stands in.
    """
    stand_in = None
    with open_at(source, timeline, timeline.keyframe_before(choice.keyframe)) as cursor:
        wanted = (choice.number, choice.number + 1)
        for number, frame in _sound_frames(cursor, choice.keyframe, wanted, skip="DEFAULT"):
            if number == choice.number:
                return frame
            stand_in = frame
    return stand_in


def _sound_frames(
    cursor: Cursor, keyframe: Keyframe, wanted: Collection[int], *, skip: Skip
) -> Iterator[tuple[int, VideoFrame]]:
    """The wanted frames that lie between the keyframe and any damage, each with its packet's number."""
    damaged = math.inf
    for number, frame in _decode(cursor, wanted, skip):
        if number < keyframe.number:
            continue
        if frame is None or frame.is_corrupt or frame.decode_error_flags:
            damaged = min(damaged, number)
        elif number in wanted and number < damaged:
            yield number, frame
    if damaged < math.inf:
        raise _DamageError


def _decode(cursor: Cursor, wanted: Collection[int], skip: Skip) -> Iterator[tuple[int, VideoFrame | None]]:
    """Decode as far as the last wanted packet. None stands for a packet that is broken."""
    decoder = cursor.decoder
    decoder.flush_buffers()
    # An interlaced frame may have its second field in a packet of its own.
    last = max(wanted) + (decoder.field_order > 1)
    for number, packet in cursor.read_to(last):
        decoder.skip_frame = "DEFAULT" if number in wanted else skip
        # The decoder reorders frames, but hands each its packet's time: so the time can carry the number.
        packet.pts = packet.dts = number
        if is_wiped(bytes(packet), decoder):
            yield number, None
        try:
            yield from _numbered(decoder.decode(packet))
        except av.FFmpegError:
            yield number, None
    with suppress(av.FFmpegError):
        yield from _numbered(decoder.decode(None))


def _numbered(frames: list[VideoFrame]) -> list[tuple[int, VideoFrame]]:
    return [(frame.pts, frame) for frame in frames if frame.pts is not None]
