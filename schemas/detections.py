"""What detectors report."""

import hashlib
import json
from functools import cached_property

from pydantic import JsonValue

from schemas.values import Frozen, SearchTask, Task


class ModelCard(Frozen):
    """A model's identity: whatever could change a score changes its id."""

    task: Task | SearchTask
    method: str
    """`default` or `published`."""
    threshold: float
    recipe: dict[str, JsonValue]
    """Backbones and revisions, precision, preprocessing, and digests of prompts and heads."""

    @cached_property
    def id(self) -> str:
        canonical = json.dumps(self.model_dump(), sort_keys=True).encode()
        return f"{self.task}-{hashlib.sha256(canonical).hexdigest()[:12]}"


class Detection(Frozen):
    """One detector's answer about one page, post, second or term."""

    task: Task | SearchTask
    score: float
    """A calibrated probability. For `rating`, the running mean from 1 to 5. For a search, a cosine."""
    flagged: bool
    start_s: float | None = None
    """Seconds from the video's first frame."""
    end_s: float | None = None
    model: str
    detail: dict[str, JsonValue] = {}


class Gap(Frozen):
    """A stretch of video that was not analysed, in seconds from its first frame."""

    start_s: float
    end_s: float
    reason: str
