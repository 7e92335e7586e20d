"""Bound the work in a message, and in a batch."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from schemas.messages import PIECE_SECONDS, Message, Piece, Post, Scan, Segment, Webcam
from workers.analysis.jobs import Job
from workers.cores import usable_cores
from workers.media import pages, video

_MOST_PIECES = 8
"""Each core decodes a minute of video at a time, whose pictures take about 100 MB."""

Carrier = TypeVar("Carrier")


def is_whole(message: Message) -> bool:
    """Whether it still stands for a whole file, of unknown length."""
    match message:
        case Scan():
            return message.page is None
        case Segment():
            return message.piece is None
        case _:
            return False


def split(job: Job[Message]) -> list[Message]:
    """One message for each page of a scan, or each minute of a video."""
    match message := job.message:
        case Scan():
            count = pages.count_pages(job.sources[0])
            return [message.model_copy(update={"page": page}) for page in range(1, count + 1)]
        case Segment():
            return list(message.in_pieces(video.duration(job.sources[0])))
        case _:
            return [message]


def _share_of_portion(message: Message | None) -> float:
    match message:
        case Scan():
            return 1 / 32
        case Post():
            return (len(message.text) + 100) / 50_000 + len(message.pictures) / 16
        case Segment(piece=Piece(duration_s=duration_s)):
            return min(duration_s / PIECE_SECONDS, 1) / min(usable_cores(), _MOST_PIECES)
        case Webcam():
            return 1 / 32
        case _:
            return 1 / 500


def portions(
    carriers: Iterable[Carrier], message_of: Callable[[Carrier], Message | None]
) -> Iterator[list[Carrier]]:
    """Group work so that each group fills the models' batches, yet takes seconds and little memory."""
    portion: list[Carrier] = []
    filled = 0.0
    for carrier in carriers:
        portion.append(carrier)
        filled += _share_of_portion(message_of(carrier))
        if filled >= 1:
            yield portion
            portion, filled = [], 0.0
    if portion:
        yield portion
