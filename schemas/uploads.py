"""What the HTTP API takes and answers."""

from pathlib import PureWindowsPath
from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from schemas import limits
from schemas.feeds import FileOptions
from schemas.messages import Origin
from schemas.values import STORABLE, FeedName, Frozen, Kind, Label


class Upload(FileOptions):
    """The query of a file's request."""

    name: Label = "upload"
    """The file's name. For posts its extension tells a table from a text."""
    feed: FeedName = "uploads"
    """The feed that it counts under."""
    at: str | None = None
    """When it aired or was published, such as `2026-03-01T20:15Z`."""
    title: Label | None = None
    """The magazine or programme."""
    meta: list[Annotated[str, Field(pattern="^[^=]+=")]] = []
    """Anything else to keep with it, as `KEY=VALUE`. Repeatable."""

    @property
    def file_name(self) -> str:
        """With no folder, and short enough for any file system."""
        name = PureWindowsPath(self.name).name.encode()[-240:].decode(errors="ignore")
        return name if name.strip(".") else "upload"


class Picture(Frozen):
    data: bytes = Field(repr=False)
    """The file, in Base64."""


class SentPost(Origin):
    """A text, with any pictures. Give it a `source_id`, and it counts once in whichever request it comes."""

    feed: FeedName = "uploads"
    text: Annotated[str, Field(max_length=limits.MAX_TEXT_CHARACTERS), STORABLE]
    author: Label | None = None
    pictures: tuple[Picture, ...] = Field((), max_length=limits.MAX_PICTURES_PER_POST)


class Receipt(Frozen):
    item: UUID
    """Its id in `audit.items`."""
    kind: Kind
    part: int
    """The page, the data row, or the place in the list, from 1."""
    status: Literal["accepted", "rejected"]
    reason: str | None


class Accepted(Frozen):
    items: list[Receipt]
