"""Place each of a video's packets on one clock that never restarts, and notice where some are missing."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from workers.media.containers import Track

BROADCAST_FORMATS = ("mpegts", "mpeg")
"""Joined and cut at will, so their clocks may restart and their packets may be lost."""

_SLACK = 0.5
"""Seconds by which a frame may come early or late with nothing being wrong."""
_LONGEST_HOLD = 60
"""Seconds for which a frame of a slide show may stay without the file saying so."""
_LONGEST_OUTAGE = 3 * 3600
"""A clock that leaps further than this was set anew."""


class Keyframe(NamedTuple):
    """A packet from which decoding can start, and how to find it again."""

    number: int
    position: int
    size: int
    timestamp: int


class Stamp(NamedTuple):
    """One packet's frame."""

    time: float
    number: int
    """The packet's place in the file."""
    length: float
    """Seconds on screen, as the file states them."""
    keyframe: Keyframe | None
    """Where its decoding starts. None when something that it needs is missing."""
    after_hole: bool


class _Packet(NamedTuple):
    shown: float | None
    decoded: float | None
    length: float
    keyframe: Keyframe | None
    position: int | None
    size: int
    is_corrupt: bool
    is_hidden: bool


def read_stamps(track: Track) -> Iterator[Stamp]:
    """Stamp the frames in the order of the file, without decoding any."""
    offset = 0.0
    end = step = float("-inf")
    keyframe: Keyframe | None = None
    last: _Packet | None = None
    clock = 0.0
    for number, packet in enumerate(_without_stray_times(_read_packets(track))):
        now = packet.decoded if packet.decoded is not None else clock + (last.length if last else 0)
        shown = packet.shown if packet.shown is not None else now
        after_hole = False
        if last is not None:
            was_steady, step = 0 <= step < _SLACK, now - clock
            if _restarts(track, step, packet):
                offset, keyframe = end - shown, None
            elif step > last.length + (_SLACK if was_steady else _LONGEST_HOLD):
                after_hole = _is_hole(track, last, packet)
        keyframe = packet.keyframe or (None if after_hole else keyframe)
        if packet.is_corrupt:
            keyframe = None
        if not packet.is_hidden:
            end = max(end, shown + offset + packet.length)
            yield Stamp(shown + offset, number, packet.length, keyframe, after_hole)
        last, clock = packet, now


def _restarts(track: Track, step: float, packet: _Packet) -> bool:
    if track.format in BROADCAST_FORMATS:
        return not -_SLACK < step < _LONGEST_OUTAGE
    return step < -_SLACK and packet.keyframe is not None


def _is_hole(track: Track, last: _Packet, packet: _Packet) -> bool:
    """After a pause, a frame that builds on the one before shows that the picture was only held."""
    if track.format in BROADCAST_FORMATS or packet.keyframe is not None:
        return True
    if packet.position is None or last.position is None or len(track.container.streams) > 1:
        return False
    return packet.position - last.position - last.size > 1024


def _read_packets(track: Track) -> Iterator[_Packet]:
    tick = float(track.stream.time_base)
    period = 1 / float(track.stream.guessed_rate or 25)
    # Matroska stores no decoding times, and those that FFmpeg makes up for it lag behind a pause.
    has_decoding_times = track.format != "matroska"
    for number, packet in enumerate(track.packets()):
        pts, dts, position, size = packet.pts, packet.dts, packet.pos, packet.size
        if dts is None or not has_decoding_times:
            dts = pts
        can_start = packet.is_keyframe and (position is not None or number == 0)
        yield _Packet(
            shown=None if pts is None else pts * tick,
            decoded=None if dts is None else dts * tick,
            length=max(0, packet.duration or 0) * tick or period,
            keyframe=Keyframe(number, position or 0, size, dts or 0) if can_start else None,
            position=position,
            size=size,
            is_corrupt=packet.is_corrupt,
            is_hidden=packet.is_discard,
        )


def _without_stray_times(packets: Iterator[_Packet]) -> Iterator[_Packet]:
    """Forget a time that is far from both its neighbours': a flipped bit must not add hours to a video."""
    before: float | None = None
    for packet, following in pairwise(chain(packets, [None])):
        assert packet is not None
        after = following.decoded if following else None
        if before is not None and after is not None and abs(after - before) < _SLACK:
            times = (time for time in (packet.shown, packet.decoded) if time is not None)
            if any(abs(time - before) > _LONGEST_HOLD for time in times):
                packet = packet._replace(shown=None, decoded=None)
        before = packet.decoded
        yield packet
