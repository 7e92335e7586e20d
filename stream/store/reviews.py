"""Record what reviewers decide."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID, uuid4

from psycopg import Connection

from schemas.values import Task
from stream.store.queries import as_rows, queries_beside

SQL = queries_beside(__file__)


@dataclass(frozen=True)
class Answer:
    """Whether a thing is present in an item, or from `start` to `end` of its seconds or characters."""

    item: UUID
    task: Task
    present: bool
    flagged: bool
    """What the model said."""
    model: str | None = None
    start: float | None = None
    end: float | None = None
    sampled: bool = False


def decide(
    transaction: Connection, reviewer: str, answers: Sequence[Answer], note: str | None = None
) -> UUID:
    """Record the answers as one decision. Where two overlap, the later one counts."""
    decision = uuid4()
    about = {"decision": decision, "reviewer": reviewer, "note": note}
    transaction.execute(SQL["decide"], about | as_rows(map(vars, answers)))
    transaction.execute(SQL["rejoin_incidents"], [decision])
    return decision


def undo(transaction: Connection, reviewer: str, decision: UUID) -> None:
    """Take a decision back, by adding rows that say so."""
    transaction.execute(SQL["undo"], {"decision": uuid4(), "reviewer": reviewer, "undoes": decision})
    transaction.execute(SQL["rejoin_incidents"], [decision])
