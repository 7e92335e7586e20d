"""The JSON values on the topics. They name media by digest or carry it inline: never a path or a URL."""

import hashlib
import json
import math
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, AwareDatetime, Field, ValidationError, model_validator

from schemas import limits
from schemas.errors import UnreadableError
from schemas.values import STORABLE, FeedName, Frozen, Kind, Label, Sha256, explain
from schemas.viewings import MAX_ADVERT_SECONDS, SAMPLE_S, Stars

PIECE_SECONDS = 60

Moment = Annotated[
    AwareDatetime,
    Field(gt=datetime(1000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC)),
    AfterValidator(lambda moment: moment.astimezone(UTC)),
]


class Stored(Frozen):
    """A file that is already in the media store."""

    sha256: Sha256


class Inline(Frozen):
    """A small file, carried in the message."""

    data: bytes = Field(max_length=limits.MAX_INLINE_BYTES, repr=False)
    """Base64."""

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


Media = Stored | Inline


class Origin(Frozen):
    """What is known about an item."""

    feed: FeedName
    at: Moment | None = None
    """When it aired or was published, with its offset from UTC."""
    title: Label | None = None
    """The magazine or programme."""
    source: Label | None = None
    """A name to show, such as the file's. It is never opened."""
    source_id: Label | None = None
    """The source's own id for it."""
    meta: dict[Label, Label] = Field({}, max_length=100)


class Envelope(Origin):
    version: Literal[1] = 1
    attempt: int = Field(1, ge=1, le=30_000)
    """Set by mediawatch when it runs an item again."""


class Scan(Envelope):
    """A picture or PDF. Each page is an item."""

    kind: Literal["scan"] = "scan"
    media: Media
    page: int | None = Field(None, ge=1, le=limits.MAX_PAGES)
    """Leave it out for every page."""


class Post(Envelope):
    """A text, with any pictures."""

    kind: Literal["post"] = "post"
    text: Annotated[str, Field(max_length=limits.MAX_TEXT_CHARACTERS), STORABLE]
    author: Label | None = None
    row: int = Field(1, ge=1, lt=2**31)
    """Its data row in a table."""
    pictures: tuple[Media, ...] = Field((), max_length=limits.MAX_PICTURES_PER_POST)


class Piece(Frozen):
    """One minute of a video."""

    number: int = Field(ge=0, le=limits.MAX_VIDEO_SECONDS // PIECE_SECONDS)
    duration_s: float = Field(gt=0, le=limits.MAX_VIDEO_SECONDS)
    """Of the whole video."""

    @property
    def total(self) -> int:
        # A last fraction of a second may hold no frame, so it stays with the piece before it.
        return max(1, math.ceil((self.duration_s - 1) / PIECE_SECONDS))

    @property
    def start_s(self) -> int:
        return self.number * PIECE_SECONDS

    @property
    def end_s(self) -> int | None:
        """None for the last piece, which runs to the end of the file."""
        return self.start_s + PIECE_SECONDS if self.number + 1 < self.total else None


class Segment(Envelope):
    """A video file or a segment of a live stream. `at` is the air time of its first frame."""

    kind: Literal["segment"] = "segment"
    media: Media
    post: UUID | None = None
    """The item of the post that it is attached to."""
    piece: Piece | None = None
    """Set by mediawatch. Leave it out for the whole video."""

    def in_pieces(self, duration_s: float) -> Iterator[Self]:
        """One message for each minute of the whole video."""
        for number in range(Piece(number=0, duration_s=duration_s).total):
            yield self.model_copy(update={"piece": Piece(number=number, duration_s=duration_s)})


class Webcam(Envelope):
    """One of a frame, a rating or the end of a viewing. Key it by `viewing`, so that they stay in order."""

    kind: Literal["webcam"] = "webcam"
    attempt: int = Field(1, ge=1, le=1)
    """A frame is not kept, so it cannot run again."""
    viewing: UUID
    offset_s: float = Field(0, ge=0, le=MAX_ADVERT_SECONDS)
    """How far into the advert the frame was taken. Each half second counts once."""
    frame: Inline | None = None
    """A picture from the camera. It is never stored."""
    previous_frame: Inline | None = None
    """The frame of the half second before, if there is one."""
    rating: Stars | None = None
    """The viewer's own. It also ends the viewing."""
    ended: bool = False

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if bool(self.frame) + bool(self.rating) + self.ended != 1:
            raise ValueError("give exactly one of frame, rating and ended")
        return self

    @property
    def sample(self) -> int:
        """Which half second the frame stands for, from 0."""
        return int(self.offset_s / SAMPLE_S)


class Rejected(Frozen):
    """The notice on the rejected topic. It holds none of the item's content."""

    version: Literal[1] = 1
    item: UUID
    attempt: int
    feed: str
    kind: Kind
    reason: str


Message = Scan | Post | Segment | Webcam

MESSAGES: dict[Kind, type[Message]] = {"scan": Scan, "post": Post, "segment": Segment, "webcam": Webcam}


def parse(kind: Kind, value: bytes) -> Message:
    try:
        # Pydantic's own parser refuses half an emoji, which a post cut short often ends in.
        return MESSAGES[kind].model_validate(json.loads(value))
    except ValidationError as error:
        raise UnreadableError(f"not a valid {kind} message: {explain(error)}") from None
    except (ValueError, RecursionError):
        raise UnreadableError("the message is not JSON") from None


def media_of(message: Message) -> tuple[Media, ...]:
    """The files that belong in the media store, which a webcam's frames never do."""
    match message:
        case Scan() | Segment():
            return (message.media,)
        case Post():
            return message.pictures
        case Webcam():
            return ()
