"""What a video's packets say of themselves, read without decoding them."""

from bisect import bisect
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from workers.media.containers import Track

_LONGEST_FRAMING = 1024
"""Bytes that a container may put between two packets."""
_LONGEST_FILLER = 8
"""Bytes. XviD pads with packets that hold no picture, and may mark one as a keyframe."""
_NEAR, _FAR = 0.5, 10
"""Seconds."""


class Keyframe(NamedTuple):
    """A packet from which decoding can start, and how to find it again."""

    number: int
    position: int
    size: int
    timestamp: int


class Header(NamedTuple):
    """Times are in seconds, on the file's own clock."""

    shown: float | None
    decoded: float | None
    length: float
    keyframe: Keyframe | None
    follows_junk: bool
    """Bytes before it belong to no packet."""
    is_corrupt: bool
    is_hidden: bool
    """An edit cut it out, and it is kept only for others to build on."""


def read_headers(track: Track) -> Iterator[Header]:
    return _without_stray_times(_read(track)) if track.is_broadcast else _read(track)


def _read(track: Track) -> Iterator[Header]:
    tick, video = float(track.stream.time_base), track.stream.index
    period = 1 / float(track.stream.guessed_rate or 25)
    # Matroska stores no decoding times, and those that FFmpeg makes up for it lag behind a pause.
    has_decoding_times = track.format != "matroska"
    number = read_to = lost = 0
    follows_junk = False
    for packet in track.all_packets():
        position, size = packet.pos, packet.size
        follows_junk = follows_junk or (position or 0) - read_to > _LONGEST_FRAMING
        read_to = max(read_to, position or 0) + size
        if packet.stream_index != video:
            continue
        pts, dts = packet.pts, packet.dts
        if dts is None or not has_decoding_times:
            dts = pts
        if track.format == "avi" and dts is not None:
            lost = _indexed_time(track, position or 0, dts + lost) - dts if follows_junk else lost
            pts, dts = None if pts is None else pts + lost, dts + lost
        can_start = packet.is_keyframe and size > _LONGEST_FILLER and (position is not None or number == 0)
        yield Header(
            None if pts is None else pts * tick,
            None if dts is None else dts * tick,
            max(0, packet.duration or 0) * tick or period,
            Keyframe(number, position or 0, size, dts or 0) if can_start else None,
            follows_junk,
            packet.is_corrupt,
            packet.is_discard,
        )
        number, follows_junk = number + 1, False


def _indexed_time(track: Track, position: int, counted: int) -> int:
    """AVI times frames by counting them, so only its index knows how many were lost."""
    index = track.stream.index_entries
    place = bisect(range(len(index)), position, key=lambda place: index[place].pos)
    return max(counted, index[place - 1].timestamp) if place else counted


def _without_stray_times(headers: Iterator[Header]) -> Iterator[Header]:
    """Forget a time that is far from both its neighbours': a flipped bit must not add hours to a video."""
    before: float | None = None
    for header, following in pairwise(chain(headers, [None])):
        assert header is not None
        if _is_stray(header, before, following.decoded if following else None):
            header = header._replace(shown=None, decoded=None)
        before = header.decoded
        yield header


def _is_stray(header: Header, before: float | None, after: float | None) -> bool:
    if before is None or after is None or abs(after - before) > _NEAR:
        return False
    return any(time is not None and abs(time - before) > _FAR for time in (header.shown, header.decoded))
