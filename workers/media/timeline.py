"""Choose, without decoding, the frame that stands for each second of a video.

The choice is made for the whole video, so it cannot depend on the range that is read.
"""

import heapq
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import NamedTuple

import av

from schemas.errors import UnreadableError
from schemas.limits import MAX_VIDEO_SECONDS
from workers.media import Source
from workers.media.clock import Stamp, read_stamps
from workers.media.containers import Track, open_track
from workers.media.packets import Keyframe

_REORDER_DEPTH = 32
"""No codec stores a frame further than this from its place on screen."""
_ROUNDING = 0.0011
"""Some containers round times to milliseconds."""


class Choice(NamedTuple):
    keyframe: Keyframe
    number: int
    """The packet that holds the frame."""


@dataclass(frozen=True)
class Timeline:
    duration: float
    choices: list[Choice | None]
    """One for each second; None where it has no whole frame."""
    first_keyframe: Keyframe
    format: str

    @cached_property
    def groups(self) -> dict[Keyframe, list[int]]:
        """The chosen packets of each keyframe, in the order in which they are shown."""
        groups: dict[Keyframe, list[int]] = {}
        for keyframe, number in dict.fromkeys(filter(None, self.choices)):
            groups.setdefault(keyframe, []).append(number)
        return groups

    def keyframe_before(self, keyframe: Keyframe) -> Keyframe:
        """The first has none before it, and is its own answer."""
        return max((earlier for earlier in self.groups if earlier < keyframe), default=self.first_keyframe)


def count_seconds(duration: float) -> int:
    """A rest of under half a second belongs to the second before it."""
    return max(1, math.floor(duration + 0.5 + _ROUNDING))


def read_timeline(source: Source) -> Timeline:
    """Read every packet's header. A file is read once however many of its ranges follow."""
    if isinstance(source, Path) and source.is_file():
        state = source.stat()
        return _remembered(source, (state.st_ino, state.st_size, state.st_mtime_ns, state.st_ctime_ns))
    return _scan(source)


@lru_cache(maxsize=16)
def _remembered(path: Path, _version: tuple[int, ...]) -> Timeline:
    return _scan(path)


def _scan(source: Source) -> Timeline:
    choices: list[Choice | None] = []
    costs: dict[int, float] = {}
    first_keyframe: Keyframe | None = None
    duration = 0.0
    with open_track(source) as track:
        _within_limit(_stated_duration(track))
        for stamp, start, end in _on_screen(read_stamps(track)):
            duration = _within_limit(max(duration, end))
            if stamp.keyframe is None:
                continue
            first_keyframe = first_keyframe or stamp.keyframe
            for second, cost in _costs(start, end, stamp.number - stamp.keyframe.number):
                if second >= len(choices):
                    choices += [None] * (second + 1 - len(choices))
                    costs = {second - 1: costs.get(second - 1, math.inf)}
                if cost < costs.get(second, math.inf):
                    choices[second], costs[second] = Choice(stamp.keyframe, stamp.number), cost
        if first_keyframe is None:
            raise UnreadableError(
                "the video holds no whole frame: it is cut short, or only a header; send the whole file"
            )
        duration = round(_within_limit(max(duration, _duration_before_cut(track))), 6)
        count = count_seconds(duration)
        choices += [None] * (count + 1 - len(choices))
        choices[count - 1 :] = [choices[count - 1] or choices[count]]
        return Timeline(duration, choices, first_keyframe, track.format)


def _on_screen(stamps: Iterator[Stamp]) -> Iterator[tuple[Stamp, float, float]]:
    """Each frame with its start and end from the first frame. Only a whole frame can end a hold."""
    origin: float | None = None
    for stamp, following in pairwise(chain(_in_screen_order(stamps), [None])):
        assert stamp is not None
        origin = stamp.time if origin is None else origin
        if following and following.keyframe and following.stretch == stamp.stretch:
            end = following.time
        else:
            end = min(stamp.time + stamp.length, following.time if following else math.inf)
        yield stamp, round(stamp.time - origin, 6), round(end - origin, 6)


def _in_screen_order(stamps: Iterator[Stamp]) -> Iterator[Stamp]:
    waiting: list[Stamp] = []
    for stamp in stamps:
        heapq.heappush(waiting, stamp)
        if len(waiting) > _REORDER_DEPTH:
            yield heapq.heappop(waiting)
    yield from sorted(waiting)


def _costs(start: float, end: float, depth: int) -> Iterator[tuple[int, float]]:
    """The seconds that a frame can stand for, and how bad a choice it is for each.

    Best is the frame that lies wholly inside and takes the least decoding; then the one that fills the most.
    """
    if start < 0 or end <= start:
        return
    first = int(start)
    if end <= first + 1 + _ROUNDING:
        yield first, -1 / (1 + depth)
        return
    for second in range(first, math.ceil(end - _ROUNDING)):
        filled = min(end, second + 1) - max(start, second)
        if second == first or filled >= 0.5 - _ROUNDING:
            yield second, 1 - filled


def _stated_duration(track: Track) -> float:
    """Known at once, so that a video past the limit is refused before it is read."""
    index, tick = track.stream.index_entries, float(track.stream.time_base)
    if track.is_broadcast or not len(index):
        return 0
    # Matroska's index is not read yet, but its header says when the last frame ends.
    end = (track.container.duration or 0) / av.time_base if track.format == "matroska" else 0
    return max(end, index[len(index) - 1].timestamp * tick) - index[0].timestamp * tick


def _duration_before_cut(track: Track) -> float:
    """How long the video was, if its index lists frames beyond the end of the file."""
    index = track.stream.index_entries
    if len(index) and index[len(index) - 1].pos >= (track.container.size or 0):
        return (track.stream.duration or 0) * float(track.stream.time_base)
    return 0


def _within_limit(duration: float) -> float:
    if duration > MAX_VIDEO_SECONDS:
        raise UnreadableError(f"the video is longer than {MAX_VIDEO_SECONDS // 3600} hours; split it")
    return duration
