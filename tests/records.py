"""Made-up findings, for tests of the record that need no model."""

import math
from datetime import UTC, datetime, timedelta

from schemas.detections import Detection, ModelCard
from schemas.messages import Inline, Piece, Segment
from stream.store.recording import record
from workers.analysis.jobs import Findings

CARD = ModelCard(task="smoking", method="default", threshold=0.5, recipe={"made_up": True})
ON_AIR = datetime(2026, 3, 1, 20, tzinfo=UTC)


def segment(system, name="clip", *, after_s=0.0, duration_s=6.0, piece=0, **fields):
    """The item of a video that aired `after_s` after ON_AIR, or at an unknown time if that is None."""
    at = None if after_s is None else ON_AIR + timedelta(seconds=after_s)
    media, piece = Inline(data=name.encode()), Piece(number=piece, duration_s=duration_s)
    return system.identifier.item(
        Segment(**{"feed": "tv", "at": at, "media": media, "piece": piece} | fields)
    )


def seconds(item, scores=None):
    """Findings for each second of the item's piece. `scores` maps seconds to scores; the rest are clean."""
    end_s = item.piece.end_s or item.piece.duration_s
    starts = range(item.piece.start_s, math.ceil(end_s - 0.03))
    detections = [
        Detection(
            task="smoking",
            score=(score := (scores or {}).get(start, 0.01)),
            flagged=score >= CARD.threshold,
            start_s=start,
            end_s=end_s if start == starts[-1] else start + 1,
            model=CARD.id,
        )
        for start in starts
    ]
    return Findings(tuple(detections), (CARD,))


def commit(system, *answers):
    with system.database.connection() as transaction:
        record(transaction, answers)
