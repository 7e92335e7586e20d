"""The pages, frames and clips of a bundle, in forms that any computer shows."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from uuid import UUID

from schemas.errors import UnreadableError
from schemas.messages import Stored
from stream.clips import CLIP_SECONDS, clip
from stream.evidence import Sight, picture_of
from stream.store.archive import Archive
from workers.analysis.analyst import Analyst

MOST_CLIPS = 25
LEAD_IN_S = 2


@dataclass(frozen=True)
class Scene:
    item: UUID
    sight: Sight
    seconds: Sequence[int]
    """Those of a video that clips should cover."""


def exhibits(archive: Archive, scenes: Sequence[Scene]) -> Iterator[tuple[str, bytes]]:
    """Names and contents. A damaged file gives none, and is in the bundle all the same."""
    if not scenes:
        return
    clips_left = MOST_CLIPS
    with closing(Analyst(archive.settings.models)) as analyst:
        for scene in scenes:
            with suppress(UnreadableError):
                jpeg = picture_of(scene.sight, archive.media, analyst, archive.settings.models, side=2400)
                yield f"pictures/{scene.item}.jpg", jpeg
                if scene.sight.sha256 and scene.sight.second is not None:
                    video = archive.media.path(Stored(sha256=scene.sight.sha256))
                    for start in _clip_starts(scene.seconds or [scene.sight.second])[:clips_left]:
                        clips_left -= 1
                        yield f"clips/{scene.item}-from-{start}s.mp4", clip(video, start)


def _clip_starts(seconds: Sequence[int]) -> list[int]:
    starts: list[int] = []
    covered = 0
    for second in seconds:
        if second >= covered:
            starts.append(max(covered, second - LEAD_IN_S))
            covered = starts[-1] + CLIP_SECONDS
    return starts
