"""The scores of one video, or of several in a row, laid out along a line."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from uuid import UUID

from psycopg import Connection

from stream.console.item import dossier
from stream.console.item.stretches import Stretch
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

MOST_BARS = 400


@dataclass(frozen=True)
class Reel:
    """The part of a video that is shown."""

    item: UUID
    start: float
    end: float


@dataclass(frozen=True)
class Bar:
    """A second or, in a long video, the highest of several."""

    start: float
    end: float
    peak_at: float
    score: float
    flagged: bool


@dataclass(frozen=True)
class Timeline:
    """Its times count from the start of the first reel."""

    reels: Sequence[Reel]
    bars: list[Bar] = field(default_factory=list)
    stretches: list[Stretch] = field(default_factory=list)
    gaps: list[Stretch] = field(default_factory=list)

    @property
    def length(self) -> float:
        return sum(reel.end - reel.start for reel in self.reels)

    def peak(self, within: Stretch | None = None) -> float:
        """Where the score is highest."""
        bars = [bar for bar in self.bars if not within or (bar.start < within.end and bar.end > within.start)]
        return max(bars, key=lambda bar: bar.score).peak_at if bars else 0

    def position(self, item: UUID, second: float) -> float:
        place = [reel.item for reel in self.reels].index(item)
        return Timeline(self.reels[:place]).length + second - self.reels[place].start

    def moment(self, position: float) -> tuple[UUID, int]:
        """The video at that position, and its second."""
        for reel in self.reels[:-1]:
            if position < reel.end - reel.start:
                return reel.item, int(reel.start + position)
            position -= reel.end - reel.start
        return self.reels[-1].item, int(self.reels[-1].start + position + 0.001)


def timeline_of(connection: Connection, reels: Sequence[Reel], task: str) -> Timeline:
    timeline = Timeline(reels)
    step = math.ceil(timeline.length / MOST_BARS)
    for reel in reels:
        asked, shift = vars(reel) | {"task": task, "step": step}, timeline.position(reel.item, 0)
        timeline.bars.extend(
            Bar(start + shift, end + shift, peak_at + shift, *rest)
            for start, end, peak_at, *rest in connection.execute(SQL["bars"], asked)
        )
        gaps = [Stretch(*gap) for gap in connection.execute(SQL["gaps"], asked)]
        stretches = dossier.stretches(connection, reel.item, task)
        for found, laid in ((gaps, timeline.gaps), (stretches, timeline.stretches)):
            laid.extend(
                replace(each, start=max(each.start, reel.start) + shift, end=min(each.end, reel.end) + shift)
                for each in found
                if each.start < reel.end and each.end > reel.start
            )
    return timeline
