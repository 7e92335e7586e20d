"""What reviews teach a detector: a correction of its log odds, and a threshold."""

from schemas.detections import Detection

OWN_SCORE = "own_score"
"""The key in `detail` of a score as it was before the lesson."""
SUSPECT = 0.12
"""From this score of its own, every detector has asked SigLIP2 about a picture."""


def is_suspect(detection: Detection) -> bool:
    return detection.flagged or own_score(detection) >= SUSPECT


def own_score(detection: Detection) -> float:
    own = detection.detail.get(OWN_SCORE)
    return own if isinstance(own, float) else detection.score
