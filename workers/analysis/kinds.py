"""The function in the middle of each agent."""

from collections.abc import Callable, Sequence
from typing import Any

from schemas.values import Kind
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Job, Outcome
from workers.analysis.posts import analyse_posts
from workers.analysis.scans import analyse_scans
from workers.analysis.segments import analyse_segments
from workers.analysis.webcam import analyse_samples

ANALYSES: dict[Kind, Callable[[Detectors, Sequence[Job[Any]]], list[Outcome]]] = {
    "scan": analyse_scans,
    "post": analyse_posts,
    "segment": analyse_segments,
    "webcam": analyse_samples,
}
