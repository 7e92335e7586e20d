"""What a contestant hands in."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple, Self

import psutil

from schemas.detections import Detection

Verdict = frozenset[str]
"""The tasks that flag one second, page or post."""


class Round(NamedTuple):
    rate: float
    """Seconds of video, pages or posts a second."""
    verdicts: list[Verdict]


def verdicts_of(detections: Iterable[Detection]) -> list[Verdict]:
    """One for a page or a post, and one for each second of a video."""
    flagged: dict[float | None, set[str]] = defaultdict(set)
    for detection in detections:
        flagged[detection.start_s] |= {detection.task} if detection.flagged else set()
    return [frozenset(tasks) for tasks in flagged.values()]


class PeakMemory:
    """Of all that this process has started. Pages that they share count once."""

    def __init__(self) -> None:
        self.megabytes = 0.0
        self._ended = threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ended.set()

    def _watch(self) -> None:
        """Sharing pages out takes processor time from the contestant, so it waits for a new high."""
        highest = 0
        while not self._ended.wait(1):
            with suppress(psutil.Error):
                resident = sum(process.memory_info().rss for process in descendants())
                if resident > 1.02 * highest:
                    self.megabytes, highest = max(self.megabytes, used_megabytes()), resident


def descendants() -> list[psutil.Process]:
    return psutil.Process().children(recursive=True)


def used_megabytes() -> float:
    used = 0
    for process in descendants():
        with suppress(psutil.NoSuchProcess):
            used += process.memory_full_info().pss
    return used / 1e6
