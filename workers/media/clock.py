"""Place each of a video's frames on one clock that never restarts, and notice where some are missing."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from workers.media.containers import Track
from workers.media.packets import Header, Keyframe, read_headers

_SLACK = 0.5
"""Seconds by which a frame may come early or late with nothing being wrong."""
_LONGEST_HOLD = 60
"""Seconds for which a slide may stay in a slide show without the file saying so."""
_LONGEST_OUTAGE = 3 * 3600
"""A broadcast clock that leaps further than this was set anew."""


class Stamp(NamedTuple):
    """One packet's frame."""

    time: float
    number: int
    """The packet's place in the file."""
    length: float
    """Seconds on screen, as the file states them."""
    keyframe: Keyframe | None
    """Where its decoding starts. None when something that it needs is missing."""
    stretch: int
    """How many holes lie before it."""


def read_stamps(track: Track) -> Iterator[Stamp]:
    """Stamp the frames in the order of the file."""
    keyframe: Keyframe | None = None
    earlier: Keyframe | None = None
    keyframe_time = -math.inf
    for number, (header, time, stretch, is_broken_off) in enumerate(_timed(track)):
        if is_broken_off or header.is_corrupt:
            keyframe = earlier = None
        if header.keyframe and not header.is_corrupt:
            earlier, keyframe, keyframe_time = keyframe, header.keyframe, time
        if not header.is_hidden:
            # In an open group, frames that are shown before their keyframe also build on the group before.
            yield Stamp(time, number, header.length, keyframe if time >= keyframe_time else earlier, stretch)


def _timed(track: Track) -> Iterator[tuple[Header, float, int, bool]]:
    """Each header with its time, its stretch, and whether the stream broke off before it."""
    is_broadcast = track.is_broadcast
    clock = offset = length = 0.0
    end = step = -math.inf
    stretch = 0
    for number, header in enumerate(read_headers(track)):
        now = clock + length if header.decoded is None else header.decoded
        shown = now if header.shown is None else header.shown
        restarts = is_hole = False
        if number:
            was_steady, step = abs(step) < _SLACK, now - clock
            pauses = step > length + (_SLACK if was_steady else _LONGEST_HOLD)
            if is_broadcast:
                restarts, is_hole = not -_SLACK < step < _LONGEST_OUTAGE, pauses
            else:
                restarts = step < -_SLACK and header.keyframe is not None
                # A frame that builds on the one before the pause shows that the picture was only held.
                is_hole = pauses and (header.keyframe is not None or header.follows_junk)
        if restarts:
            offset = end - shown
        stretch += is_hole
        clock, length, end = now, header.length, max(end, shown + offset + header.length)
        yield header, shown + offset, stretch, restarts or is_hole
