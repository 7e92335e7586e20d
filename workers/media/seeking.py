"""Start reading a video at one of its keyframes, without reading what lies before."""

from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, islice

import av
from av.stream import Stream

from workers.media import Source
from workers.media.containers import Packets, Track, open_track
from workers.media.packets import Keyframe
from workers.media.sources import open_source
from workers.media.timeline import Timeline

# These have no index, and their times may wrap or restart, but a reader finds its feet at any packet.
_SOUGHT_BY_BYTE = ("mpegts", "mpeg", "flv", "h264", "hevc", "mpegvideo", "m4v")
_MATROSKA_CLUSTER = b"\x1f\x43\xb6\x75"
_CLUSTER_REACH = 2**23


class Cursor:
    """A place among a video's packets, which only moves on, and the decoder for them."""

    def __init__(self, track: Track, packets: Packets, number: int) -> None:
        self.number = number
        """Of the packet that comes next."""
        self.track = track
        self.decoder = track.open_decoder()
        self._packets = packets

    def read_to(self, last: int) -> Iterator[tuple[int, "av.Packet[Stream]"]]:
        for packet in islice(self._packets, max(0, last + 1 - self.number)):
            self.number += 1
            yield self.number - 1, packet

    def skip_to(self, number: int) -> None:
        deque(self.read_to(number - 1), maxlen=0)


@contextmanager
def open_at(source: Source, timeline: Timeline, keyframe: Keyframe) -> Iterator[Cursor]:
    if keyframe != timeline.first_keyframe:
        skipped = _clusters_before(source, timeline, keyframe)
        with open_track(source, without=skipped) as track:
            if packets := _seek(track, keyframe._replace(position=keyframe.position - len(skipped))):
                yield Cursor(track, packets, keyframe.number)
                return
    with open_track(source) as track:
        cursor = Cursor(track, track.packets(), 0)
        cursor.skip_to(keyframe.number)
        yield cursor


def _seek(track: Track, keyframe: Keyframe) -> Packets | None:
    """None when the container cannot seek, or lands beyond the keyframe."""
    with suppress(av.FFmpegError):
        if track.format in _SOUGHT_BY_BYTE:
            track.container.seek(keyframe.position, unsupported_byte_offset=True)
        elif track.format != "matroska":
            track.container.seek(keyframe.timestamp, stream=track.stream)
        packets = track.packets()
        for packet in packets:
            # The tail of the frame before may share the keyframe's position, and then takes it for itself.
            if (
                packet.is_keyframe
                and packet.size == keyframe.size
                and packet.pos in (keyframe.position, None)
            ):
                return chain([packet], packets)
            if (packet.pos or 0) > keyframe.position:
                break
    return None


def _clusters_before(source: Source, timeline: Timeline, keyframe: Keyframe) -> range:
    """The bytes of a Matroska file to leave out: a recording has no index, and no way to seek by byte."""
    if timeline.format != "matroska":
        return range(0)
    first, last = (_cluster_of(source, each.position) for each in (timeline.first_keyframe, keyframe))
    return range(0) if first is None or last is None else range(first, last)


def _cluster_of(source: Source, position: int) -> int | None:
    with open_source(source) as file:
        start = file.seek(max(0, position - _CLUSTER_REACH))
        found = file.read(position - start).rfind(_MATROSKA_CLUSTER)
    return start + found if found >= 0 else None
