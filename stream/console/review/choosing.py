"""Choose the next question: the likeliest flag that waits, or a random one of the unflagged."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from uuid import UUID, uuid4

from psycopg import Connection

from stream.console.review.questions import Part, Question, Scope
from stream.console.wording import TASKS
from stream.store.queries import queries_beside
from stream.store.status import feed_counts

SQL = queries_beside(__file__)

_KINDS = {"advert": ["scan"], "smoking": ["scan", "post", "segment"]}
"""What a task records a pass for, if not pages and posts."""


@dataclass(frozen=True)
class Avoid:
    items: Sequence[UUID]
    detections: Sequence[int]


def likeliest(connection: Connection, scope: Scope, avoid: Avoid) -> Question | None:
    passed_over = list(avoid.detections)
    asked = vars(scope) | {"items": avoid.items, "detections": passed_over}
    while row := connection.execute(SQL["likeliest"], asked).fetchone():
        *flag, files_are_gone = row
        if files_are_gone:
            connection.execute(SQL["retire"])
            continue
        question = _around(connection, *flag)
        if question.parts and not set(question.items) & set(avoid.items):
            return question
        # The incident runs into a segment that another reviewer has, or it was answered this moment.
        passed_over += question.detections
    return None


def random_unflagged(connection: Connection, scope: Scope, avoid: Avoid) -> Question | None:
    tasks = [scope.task] if scope.task else list(TASKS)
    strata = [(task, kind) for task in tasks for kind in _KINDS.get(task, ["scan", "post"])]
    feeds = [each for each in feed_counts(connection) if each.scored and scope.feed in (None, each.feed)]
    # A feed comes first in proportion to its items.
    feeds.sort(key=lambda each: random.expovariate(each.scored))
    for feed, (task, kind), start in product(
        feeds, random.sample(strata, len(strata)), (uuid4(), UUID(int=0))
    ):
        asked = {"task": task, "kind": kind, "feed": feed.feed, "start": start, "items": avoid.items}
        if row := connection.execute(SQL["unflagged"], asked).fetchone():
            score, *part = row
            return Question(task, feed.feed, True, score, (Part(*part),))
    return None


def _around(connection: Connection, detection: int, task: str, feed: str, score: float) -> Question:
    """A flagged second brings the unreviewed seconds of its incident with it."""
    rows = connection.execute(SQL["parts"], {"detection": detection}).fetchall()
    parts = tuple(Part(*part) for _, *part in rows)
    return Question(task, feed, False, score, parts, tuple({each for row in rows for each in row[0]}))
