"""Searches that are kept as detectors."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import get_args
from uuid import UUID

from pgvector import HalfVector
from psycopg import Connection

from schemas.errors import UsageError
from schemas.values import Task
from stream.store.queries import as_vector, queries_beside
from workers.picture import Vectors

SQL = queries_beside(__file__)


@dataclass(frozen=True)
class Sought:
    """What a search by meaning or by picture looks for."""

    vector: Vectors
    words: str | None = None
    item: UUID | None = None
    """The archived item that the vector was taken from."""


@dataclass(frozen=True)
class SavedSearch:
    name: str
    sought: Sought
    threshold: float
    """The least cosine that counts as a match."""
    live: bool
    saved_by: str
    saved_at: datetime


def saved_searches(connection: Connection) -> list[SavedSearch]:
    return [
        SavedSearch(name, Sought(as_vector(vector), words, item), *rest)
        for name, vector, words, item, *rest in connection.execute(SQL["all"])
    ]


def save(transaction: Connection, typed_name: str, sought: Sought, threshold: float, by: str) -> str:
    """Keep it, not yet live, and return its name."""
    name = "-".join(typed_name.lower().split())
    if not re.fullmatch("[a-z0-9][a-z0-9_-]{0,39}", name):
        raise UsageError("a detector's name is 1 to 40 of the letters a to z, digits, - and _")
    row = [name, HalfVector(sought.vector), sought.words, sought.item, threshold, by]
    if name in get_args(Task) or not transaction.execute(SQL["save"], row).rowcount:
        raise UsageError(f"there is a detector named {name} already; choose another name")
    return name


def adjust(transaction: Connection, name: str, threshold: float, live: bool) -> None:
    transaction.execute(SQL["adjust"], [threshold, live, name])


def remove(transaction: Connection, name: str) -> None:
    """What it has flagged stays on record."""
    transaction.execute(SQL["remove"], [name])
