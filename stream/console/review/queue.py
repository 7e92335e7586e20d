"""Hand out questions, so that no two reviewers have the same item, and record the answers."""

import random
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, cast
from uuid import UUID

from psycopg import Connection
from psycopg.rows import class_row
from pydantic import TypeAdapter
from pydantic_core import to_json

from schemas.errors import UsageError
from schemas.values import Task
from stream.console.review.choosing import Avoid, likeliest, random_unflagged
from stream.console.review.questions import Part, Question, Scope
from stream.store import reviews
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

TIMES = {"hold": timedelta(minutes=15), "skip": timedelta(hours=12), "memory": timedelta(days=2)}
"""How long an open question keeps its items from others, a skipped one stays away, and an old one is kept."""

_PARTS = TypeAdapter(tuple[Part, ...])


@dataclass(frozen=True)
class Waiting:
    task: str
    feed: str
    items: int


@dataclass(frozen=True)
class Progress:
    """One reviewer's last twelve hours."""

    answered: int
    skipped: int


def waiting(connection: Connection) -> list[Waiting]:
    return connection.cursor(row_factory=class_row(Waiting)).execute(SQL["waiting"]).fetchall()


def progress(connection: Connection, reviewer: str) -> Progress:
    [counts] = connection.execute(SQL["progress"], TIMES | {"reviewer": reviewer})
    return Progress(*counts)


def hand_out(transaction: Connection, reviewer: str, scope: Scope, sample_share: float) -> Question | None:
    """The reviewer's open question if it still fits, or else a new one."""
    who = _take_turn(transaction, reviewer)
    [(held, skipped, skipped_samples)] = transaction.execute(SQL["avoid"], who)
    if row := transaction.execute(SQL["still_open"], who).fetchone():
        question = _question(*row)
        if scope.holds(question) and not set(question.items) & set(held):
            _mark(transaction, question.id, "open")
            return question
    transaction.execute(SQL["lapse"], who)
    chosen = None if scope.only_samples else likeliest(transaction, scope, Avoid(held, skipped))
    if scope.only_samples or (chosen and random.random() < sample_share):
        chosen = random_unflagged(transaction, scope, Avoid(held + skipped_samples, ())) or chosen
    if chosen:
        lists = {"items": chosen.items, "detections": list(chosen.detections)}
        transaction.execute(
            SQL["ask"], who | vars(chosen) | lists | {"parts": to_json(chosen.parts).decode()}
        )
    return chosen


def answer(
    transaction: Connection, reviewer: str, asked: UUID, present: bool | None, note: str | None = None
) -> Question | None:
    """Record the answer, or a skip if it is None. Return nothing if it was answered before."""
    row = transaction.execute(SQL["take"], {"reviewer": reviewer, "question": asked}).fetchone()
    if not row:
        raise UsageError("that question is no longer yours, so nothing was recorded; open the queue again")
    status, *fields = row
    if status == "answered":
        return None
    question = _question(*fields)
    if present is None:
        _mark(transaction, asked, "skipped")
        return question
    task, sampled = cast(Task, question.task), question.sampled
    answers = [
        reviews.Answer(part.item, task, present, not sampled, part.model, part.start, part.end, sampled)
        for part in question.parts
    ]
    _mark(transaction, asked, "answered", reviews.decide(transaction, reviewer, answers, note))
    return question


def undo_last(transaction: Connection, reviewer: str) -> bool:
    """Take back the reviewer's latest answer or skip, and ask that question again."""
    who = _take_turn(transaction, reviewer)
    if not (row := transaction.execute(SQL["last"], who).fetchone()):
        return False
    question, decision = row
    if decision:
        reviews.undo(transaction, reviewer, decision)
    transaction.execute(SQL["lapse"], who)
    _mark(transaction, question, "open")
    return True


def bring_back_skipped(transaction: Connection, reviewer: str) -> None:
    transaction.execute(SQL["forget_skips"], [reviewer])


def _take_turn(transaction: Connection, reviewer: str) -> dict[str, object]:
    transaction.execute(SQL["take_turn"])
    return {**TIMES, "reviewer": reviewer}


def _mark(transaction: Connection, question: UUID, status: str, decision: UUID | None = None) -> None:
    transaction.execute(SQL["mark"], [status, decision, question])


def _question(task: str, feed: str, sampled: bool, score: float | None, parts: Any, key: UUID) -> Question:
    return Question(task, feed, sampled, score, _PARTS.validate_python(parts), id=key)
