"""What `run` and `analyze` print with `--json`, one a line."""

from typing import Literal
from uuid import UUID

from schemas.detections import Detection, Gap
from schemas.values import Frozen, Kind


class Result(Frozen):
    item: UUID
    source: str
    """The path as it was given."""
    part: int
    """The page or data row, from 1."""
    kind: Kind
    status: Literal["scored", "rejected"]
    reason: str | None = None
    detections: tuple[Detection, ...] = ()
    gaps: tuple[Gap, ...] = ()
    """The stretches of a video that were not analysed."""
