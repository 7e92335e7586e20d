"""Find the pages, pictures and frames that are nearest to a vector."""

import json
import math
from uuid import UUID

import numpy as np
from psycopg import Connection

from schemas.errors import UsageError
from stream.search.hits import Filters, Hit, Match, describe
from stream.search.index import index_size
from stream.store.queries import queries_beside
from workers.picture import Vectors

SQL = queries_beside(__file__)

COMPARISONS = 40_000
"""About how many embeddings a search through the index compares."""
FEW_ITEMS = 4_000
"""When the filters leave no more than this, all their embeddings are compared."""


def as_text(vector: Vectors) -> str:
    return json.dumps(vector.tolist())


def from_text(vector: str) -> Vectors:
    return np.array(json.loads(vector), np.float32)


def has_pictures(connection: Connection) -> bool:
    return bool(connection.execute(SQL["any"]).rowcount)


def vector_of(connection: Connection, item: UUID, second: int = 0) -> Vectors:
    """The embedding of an item's picture, or of the scene that a video shows at this second."""
    if not (row := connection.execute(SQL["vector_of"], {"item": item, "second": second}).fetchone()):
        raise UsageError(f"the archive holds no picture of item {item}")
    return from_text(row[0])


def nearest(
    transaction: Connection,
    vector: Vectors,
    filters: Filters,
    count: int,
    skip: int = 0,
    *,
    exact: bool = False,
) -> list[Hit]:
    """The best first. A minute of video appears once, with its best frame."""
    asked, wanted = filters.parameters | {"vector": as_text(vector)}, skip + count
    if exact or (
        filters != Filters() and not transaction.execute(SQL["many"], asked | {"few": FEW_ITEMS}).rowcount
    ):
        matches = _best(transaction, "exactly", asked, wanted)
    elif size := index_size(transaction):
        probes = math.ceil(size.lists * min(1, COMPARISONS / size.embeddings))
        transaction.execute(SQL["use_index"], [str(max(8, probes))])
        matches = _best(transaction, "outwards", asked | {"reach": COMPARISONS}, wanted)
        transaction.execute(SQL["plan_freely"])
        if len(matches) < wanted:  # What passes the filters lies outside the lists that were read.
            matches = _best(transaction, "exactly", asked, wanted)
    else:
        matches = _best(transaction, "outwards", asked | {"reach": None}, wanted)
    return describe(transaction, matches[skip:])


def _best(transaction: Connection, query: str, asked: dict[str, object], count: int) -> list[Match]:
    """Ask for more until there are enough, because many frames may come from one minute."""
    limit = 2 * count
    while True:
        rows = transaction.execute(SQL[query], asked | {"limit": limit}).fetchall()
        best: dict[int, Match] = {}
        for analysis, *match in rows:
            best.setdefault(analysis, Match(*match))
        if len(best) >= count or len(rows) < limit:
            return list(best.values())[:count]
        limit *= 8
