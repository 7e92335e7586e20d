"""What a search may be limited to, and what it finds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, NamedTuple, Self, get_args
from uuid import UUID

from psycopg import Connection
from psycopg.rows import class_row
from pydantic import Field

from schemas.values import FeedName, Frozen, Kind, Label
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

EXCERPT_CHARACTERS = 280
LAST_DAY = date(3000, 1, 1)

SearchedKind = Literal["scan", "post", "segment"]
KINDS: tuple[SearchedKind, ...] = get_args(SearchedKind)


class Filters(Frozen):
    feed: FeedName | None = None
    kind: SearchedKind | None = None
    flagged: Label | None = None
    """A task whose flag stands."""
    since: date | None = Field(None, lt=LAST_DAY)
    """The first day on which it aired or was published, in UTC."""
    until: date | None = Field(None, lt=LAST_DAY)
    """The last such day."""

    @property
    def parameters(self) -> dict[str, object]:
        """The arguments of `state.matching_items`."""
        return {
            "feed": self.feed,
            "kind": self.kind,
            "flagged": self.flagged,
            "since": self.since and datetime.combine(self.since, time(), UTC),
            "before": self.until and datetime.combine(self.until + timedelta(days=1), time(), UTC),
        }

    def by_kind(self, kinds: Iterable[SearchedKind]) -> list[Self]:
        """The same filters for each of these kinds that they let pass."""
        return [self.model_copy(update={"kind": kind}) for kind in kinds if self.kind in (None, kind)]


class Match(NamedTuple):
    item: UUID
    second: float | None = None
    picture: int | None = None
    similarity: float | None = None


@dataclass(frozen=True)
class Hit:
    item: UUID
    feed: str
    kind: Kind
    part: int
    status: str
    reason: str | None
    source: str | None
    title: str | None
    aired_at: datetime | None
    has_picture: bool
    flags: list[str]
    """The tasks whose flags stand."""
    excerpt: str | None
    second: float | None = None
    picture: int | None = None
    """Which of a post's pictures, from 0."""
    similarity: float | None = None
    """The cosine of its picture's embedding and the search's."""


def describe(connection: Connection, matches: Sequence[Match], phrase: str = "") -> list[Hit]:
    """Each excerpt is taken from around `phrase`."""
    asked = {"items": [match.item for match in matches], "phrase": phrase, "length": EXCERPT_CHARACTERS}
    cursor = connection.cursor(row_factory=class_row(Hit)).execute(SQL["describe"], asked)
    hits = {hit.item: hit for hit in cursor}
    return [replace(hits[match.item], **match._asdict()) for match in matches]


def newest(
    connection: Connection, filters: Filters, count: int, skip: int = 0, *, rejected: bool = False
) -> list[Hit]:
    query = "rejected" if rejected else "newest"
    rows = connection.execute(SQL[query], filters.parameters | {"count": count, "skip": skip})
    return describe(connection, [Match(*row) for row in rows])


def count_items(connection: Connection, filters: Filters, most: int) -> int:
    """How many pass the filters, counting no further than `most`."""
    [(count,)] = connection.execute(SQL["count"], filters.parameters | {"most": most})
    return int(count)
