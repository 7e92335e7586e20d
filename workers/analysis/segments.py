"""A piece of video: which seconds show smoking?"""

from collections.abc import Iterator, Sequence
from functools import partial

from schemas.detections import Detection, Gap
from schemas.messages import Segment
from workers.analysis.decoding import decode_each, with_readable
from workers.analysis.detectors import Detectors
from workers.analysis.jobs import Embedding, Findings, Job, Outcome
from workers.learning.lessons import is_suspect
from workers.media.video import Second, read_seconds
from workers.picture import Picture

SAME_SCENE_COSINE = 0.9


def analyse_segments(detectors: Detectors, jobs: Sequence[Job[Segment]]) -> list[Outcome]:
    return with_readable(decode_each(_decode, jobs), partial(_detect, detectors))


def _decode(job: Job[Segment]) -> list[Second | Gap]:
    piece = job.message.piece
    start_s, end_s = (piece.start_s, piece.end_s) if piece else (0, None)
    return list(read_seconds(job.sources[0], start_s, end_s))


def _detect(detectors: Detectors, pieces: list[list[Second | Gap]]) -> list[Findings]:
    seconds = [[each for each in piece if isinstance(each, Second)] for piece in pieces]
    clips = [[Picture(second.image) for second in each] for each in seconds]
    findings = []
    for i, answers in enumerate(detectors.smoking.detect(clips)):
        detections = tuple(
            answer.model_copy(update={"start_s": float(second.start_s), "end_s": float(second.end_s)})
            for second, answer in zip(seconds[i], answers, strict=True)
        )
        findings.append(
            Findings(
                detections=detections,
                cards=(detectors.smoking.card,),
                embeddings=tuple(_worth_keeping(detectors, clips[i], detections)),
                gaps=tuple(each for each in pieces[i] if isinstance(each, Gap)),
            )
        )
    return findings


def _worth_keeping(
    detectors: Detectors, clip: Sequence[Picture], detections: Sequence[Detection]
) -> Iterator[Embedding]:
    """Most seconds look like the one before, so keep only those that differ or that a detector suspects."""
    kept = None
    for picture, detection, vector in zip(clip, detections, detectors.encoders.clip.embed(clip), strict=True):
        if kept is None or is_suspect(detection) or vector @ kept < SAME_SCENE_COSINE:
            kept = vector
            yield from detectors.embeddings(picture, detection.start_s)
