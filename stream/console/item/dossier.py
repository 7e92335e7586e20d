"""What is on record about an item."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, TypeVar
from uuid import UUID

from psycopg import Connection
from psycopg.rows import class_row

from schemas.values import Kind
from stream.console.item.stretches import Stretch, reviewed
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

Row = TypeVar("Row")

PAGES_AROUND = 60


@dataclass(frozen=True)
class Facts:
    item: UUID
    feed: str
    kind: Kind
    status: str
    reason: str | None
    source: str | None
    part: int
    title: str | None
    source_id: str | None
    author: str | None
    meta: dict[str, str]
    media: list[str]
    post: UUID | None
    duration_s: float | None
    aired_at: datetime | None
    received_at: datetime
    text: str
    erased: bool
    expired: bool
    """Retention has deleted its files, and left its text."""
    held: bool
    flags: list[str]
    """The tasks whose flags stand."""


@dataclass(frozen=True)
class Verdict:
    """A detector's answer about a whole page or post."""

    task: str
    score: float
    flagged: bool
    reviewed: bool | None
    model: str
    detail: dict[str, Any]


@dataclass(frozen=True)
class Event:
    """A model's run, or a reviewer's decision."""

    at: datetime
    task: str | None
    actor: str | None
    outcome: str
    stands: bool
    note: str | None
    decision: UUID | None


@dataclass(frozen=True)
class Neighbour:
    item: UUID
    part: int
    source: str | None
    has_picture: bool
    flags: list[str]


def facts_of(connection: Connection, item: UUID) -> Facts | None:
    return next(iter(_rows(connection, Facts, "facts", item=item)), None)


def verdicts(connection: Connection, item: UUID) -> list[Verdict]:
    return _rows(connection, Verdict, "verdicts", item=item)


def history(connection: Connection, item: UUID) -> list[Event]:
    return _rows(connection, Event, "history", item=item)


def flagged_stretches(connection: Connection, item: UUID, task: str) -> list[Stretch]:
    """What the model said."""
    query = "flagged_terms" if task == "tobacco_term" else "flagged_seconds"
    return _rows(connection, Stretch, query, item=item, task=task)


def stretches(connection: Connection, item: UUID, task: str) -> list[Stretch]:
    answers = connection.execute(SQL["answers"], {"item": item, "task": task})
    return reviewed(flagged_stretches(connection, item, task), answers)


def quoted(text: str, verdict: Verdict | None) -> list[Stretch]:
    """The words that a verdict gives as its cause."""
    quote = verdict and verdict.detail.get("quote")
    start = text.find(quote) if quote and quote != text.strip() else -1
    return [Stretch(start, start + len(quote))] if quote and start >= 0 else []


def model_of(connection: Connection, item: UUID, task: str) -> str | None:
    row = connection.execute(SQL["model"], {"item": item, "task": task}).fetchone()
    return row[0] if row else None


def pages_beside(connection: Connection, page: Facts) -> list[Neighbour]:
    """Those of its file or, where each page is a file, those sent with the same title and date."""
    asked = vars(page) | {"file": next(iter(page.media), None), "around": PAGES_AROUND}
    items = [item for (item,) in connection.execute(SQL["pages_of_file"], asked)]
    if len(items) < 2 and page.title and page.aired_at:
        items = [item for (item,) in connection.execute(SQL["pages_of_issue"], asked)]
    return _rows(connection, Neighbour, "neighbours", items=items) if len(items) > 1 else []


def segments_beside(connection: Connection, segment: Facts) -> tuple[UUID | None, UUID | None]:
    """The videos that its feed aired just before and just after it."""
    [(before, after)] = connection.execute(SQL["segments_beside"], vars(segment))
    return before, after


def attached_videos(connection: Connection, post: UUID) -> list[UUID]:
    return [item for (item,) in connection.execute(SQL["attached"], [post])]


def _rows(connection: Connection, kind: type[Row], query: str, **asked: object) -> list[Row]:
    return connection.cursor(row_factory=class_row(kind)).execute(SQL[query], asked).fetchall()
