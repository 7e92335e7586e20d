"""Answers of a detector, with all that it takes to judge them anew."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from schemas.detections import Detection
from workers.learning.lessons import Features

SECONDS_OF_A_RUN = 5
"""How many seconds stand for a stretch with one label."""
SAME_CLIP_S = 120
"""Seconds that one feed aired this close together are of one clip, in whichever segments they lie."""
SAME_PICTURE_COSINE = 0.95
SAME_TEXT_COSINE = 0.99


@dataclass(frozen=True, eq=False)
class Case:
    subject: str
    """The item or the labelled file."""
    feed: str | None
    detection: Detection
    features: Features
    label: bool | None = None
    aired_s: float | None = None
    """When a second of video aired, in Unix time."""
    weight: float = 1
    number: int | None = None
    """The detection's id in the archive."""

    @property
    def key(self) -> str:
        """The same for every model's answer about one page, post, second or term."""
        second = self.detection.start_s
        start = self.detection.detail.get("start") if second is None else round(second)
        return self.subject if start is None else f"{self.subject}/{start}"


def thinned(cases: Sequence[Case]) -> list[Case]:
    """A stretch of video is one observation and not hundreds, so a few of its seconds share one weight."""
    kept = [case for case in cases if case.detection.start_s is None]
    seconds = sorted(
        (case for case in cases if case.detection.start_s is not None),
        key=lambda case: (case.subject, case.detection.start_s),
    )

    def stretch(numbered: tuple[int, Case]) -> object:
        number, case = numbered
        return case.subject, case.label, round(case.detection.start_s or 0) - number

    for _, members in groupby(enumerate(seconds), stretch):
        run = [case for _, case in members]
        chosen = run[:: -(-len(run) // SECONDS_OF_A_RUN)]
        kept += [replace(case, weight=1 / len(chosen)) for case in chosen]
    return kept


def clips_of(cases: Sequence[Case]) -> list[int]:
    """A number for each case, shared by those that must stay on one side of a split.

    They are the parts of one item, neighbouring seconds on air, and repeats of one picture or text.
    """
    from scipy.cluster.hierarchy import DisjointSet

    clips = DisjointSet(range(len(cases)))
    firsts: dict[str, int] = {}
    on_air = defaultdict(list)
    for number, case in enumerate(cases):
        clips.merge(number, firsts.setdefault(case.subject, number))
        if case.aired_s is not None:
            on_air[case.feed].append((case.aired_s, number))
    for seconds in map(sorted, on_air.values()):
        for (earlier, one), (later, other) in pairwise(seconds):
            if later - earlier <= SAME_CLIP_S:
                clips.merge(one, other)
    for encoder, least in (("clip", SAME_PICTURE_COSINE), ("text", SAME_TEXT_COSINE)):
        numbers = np.flatnonzero([encoder in case.features for case in cases])
        vectors = np.array([cases[int(number)].features[encoder] for number in numbers])
        for start in range(0, len(numbers), 500):
            # Each joins its first likeness only, so that a thousand copies cost a thousand steps.
            alike = vectors[start : start + 500] @ vectors[: start + 500].T >= least
            for row in np.flatnonzero(alike.any(axis=1)):
                clips.merge(int(numbers[start + row]), int(numbers[alike[row].argmax()]))
    return [clips[number] for number in range(len(cases))]
