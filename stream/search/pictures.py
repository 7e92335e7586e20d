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

COMPARISONS = 100_000
"""About how many embeddings a search through the index compares."""
REACH = 3_000
"""How many of the nearest it tests against the filters."""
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
    asked, wanted = filters.parameters | {"vector": as_text(vector), "few": FEW_ITEMS}, skip + count
    size, filtered = index_size(transaction), filters != Filters()
    if filtered and (exact or not transaction.execute(SQL["many"], asked).rowcount):
        matches = _best(transaction, "among", asked | {"few": None}, wanted)
    elif not size:
        matches = _best(transaction, "outwards", asked | {"reach": None}, wanted)
    else:
        share = 1 if exact else min(1, COMPARISONS / size.embeddings)
        transaction.execute(SQL["use_index"], [str(max(8, math.ceil(share * size.lists)))])
        matches = _best(transaction, "outwards", asked | {"reach": REACH if filtered else None}, wanted)
        transaction.execute(SQL["plan_freely"])
        if filtered and len(matches) < wanted:
            # Few of the nearest pass the filters, so look at some that do.
            both = matches + _best(transaction, "among", asked, wanted)
            minutes = {(match.item, (match.second or 0) // 60): match for match in both}
            matches = sorted(minutes.values(), key=lambda match: -(match.similarity or 0))[:wanted]
    return describe(transaction, matches[skip:])


def _best(transaction: Connection, query: str, asked: dict[str, object], count: int) -> list[Match]:
    """Ask for more until there are enough, because many frames may come from one minute."""
    limit = count + count // 4
    while True:
        rows = transaction.execute(SQL[query], asked | {"limit": limit}).fetchall()
        best: dict[int, Match] = {}
        for analysis, *match in rows:
            best.setdefault(analysis, Match(*match))
        if len(best) >= count or len(rows) < limit:
            return list(best.values())[:count]
        limit *= 8
