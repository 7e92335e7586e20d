"""Items, and the ids that make sending one twice harmless."""

import hmac
import json
import secrets
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID

from schemas.detections import Gap
from schemas.messages import Message, Origin, Piece, Post, Scan, Segment, Webcam, media_of
from schemas.values import Kind
from stream.store.durable import read_or_create
from workers.analysis.jobs import Findings, Outcome


@dataclass(frozen=True)
class Item:
    """An item as one message tells of it. The pieces of a long video share an id."""

    id: UUID
    kind: Kind
    origin: Origin
    part: int = 1
    message: Message | None = None
    """Missing when no message could be made of what arrived."""

    @property
    def attempt(self) -> int:
        return self.message.attempt if self.message else 1

    @property
    def piece(self) -> Piece | None:
        return self.message.piece if isinstance(self.message, Segment) else None

    @property
    def pieces(self) -> int:
        return self.piece.total if self.piece else 1

    @property
    def is_last_piece(self) -> bool:
        """Only here may a batch end, or an interruption would leave a video pending for ever."""
        return not self.piece or self.piece.number + 1 == self.piece.total

    @property
    def key(self) -> tuple[UUID, int, int]:
        """What is analysed once only: item, attempt and piece."""
        return self.id, self.attempt, self.piece.number if self.piece else 0


@dataclass(frozen=True)
class Identifier:
    """Ids are keyed hashes, so that nobody without the key can test a guess at erased text against one."""

    key: bytes

    def item(self, message: Message) -> Item:
        content = [media.sha256 for media in media_of(message)]
        place: list[object]
        match message:
            case Scan():
                part = message.page or 1
                place = [part]
            case Post():
                part = message.row
                # A post with an id of its own is the same post in whichever row an export puts it.
                place = [message.text, message.author, None if message.source_id else part]
            case Segment():
                part, place = 1, [message.post]
            case Webcam():
                # Whatever else a message says, a viewing has each half second, one rating and one end.
                slot = message.sample if message.frame else "rating" if message.rating else "end"
                return Item(self._hash([message.viewing, slot]), "webcam", message, 1, message)
        return Item(self._id(message.kind, message, content + place), message.kind, message, part, message)

    def unreadable(self, kind: Kind, origin: Origin, signature: str, part: int = 1) -> Item:
        """The item that stands for a file, row or message of which no valid message could be made."""
        return Item(self._id(kind, origin, ["unreadable", signature, part]), kind, origin, part)

    def recording(self, origin: Origin, digest: str) -> Item:
        """A file from a webcam. It has no message, because it is scored where it lies."""
        return Item(self._id("webcam", origin, [digest, origin.meta.get("viewer")]), "webcam", origin)

    def _id(self, kind: Kind, origin: Origin, own: list[object]) -> UUID:
        return self._hash([kind, origin.feed, origin.at, origin.title, origin.source_id, *own])

    def _hash(self, facts: list[object]) -> UUID:
        return UUID(bytes=hmac.digest(self.key, json.dumps(facts, default=str).encode(), "sha256")[:16])


def findings_of(item: Item, outcome: Outcome) -> Findings:
    """A rejected piece of video leaves a gap, so that it never passes for clean."""
    if isinstance(outcome, Findings):
        return outcome
    if not (piece := item.piece):
        return Findings((), ())
    gap = Gap(start_s=piece.start_s, end_s=piece.end_s or piece.duration_s, reason=outcome.reason)
    return Findings((), (), gaps=(gap,))


def home_key(home: Path) -> bytes:
    """The key that a new database takes as its own, and that `analyze` uses to give the same ids."""
    return read_or_create(home / "id.key", secrets.token_bytes(32))
