"""Find the pages, pictures and frames that are nearest to a vector."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple
from uuid import UUID

from pgvector import HalfVector
from psycopg import Connection

from schemas.errors import UsageError
from stream.search.hits import KINDS, Filters, Hit, Match, count_items, describe
from stream.search.index import index_sizes
from stream.store.queries import as_vector, queries_beside
from workers.picture import Vectors

SQL = queries_beside(__file__)

COMPARISONS = 100_000
"""About how many embeddings a search through the index compares."""
REACH = 3_000
"""How many of the nearest it tests against the filters."""
FEW_ITEMS = 4_000
"""When the filters leave no more than this of a kind, all their embeddings are compared."""


def has_pictures(connection: Connection) -> bool:
    return bool(connection.execute(SQL["any"]).rowcount)


def vector_of(connection: Connection, item: UUID, second: int = 0) -> Vectors:
    """The embedding of an item's picture, or of the scene that a video shows at this second."""
    if not (row := connection.execute(SQL["vector_of"], {"item": item, "second": second}).fetchone()):
        raise UsageError(f"the archive holds no picture of item {item}")
    return as_vector(row[0])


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
    search = _Search(transaction, HalfVector(vector), skip + count)
    sizes = {} if exact else index_sizes(transaction)
    if not sizes:
        return describe(transaction, [each.match for each in search.exactly(filters)[skip:]])
    passing = {each: count_items(transaction, each, FEW_ITEMS + 1) for each in filters.by_kind(KINDS)}
    many = {each: sizes[each.kind] for each in passing if each.kind in sizes and passing[each] > FEW_ITEMS}
    share = COMPARISONS / max(COMPARISONS, sum(size.embeddings for size in many.values()))
    found = []
    for each in passing:
        if size := many.get(each):
            found += search.through_index(each, max(8, math.ceil(share * size.lists)))
        elif passing[each]:
            found += search.exactly(each)
    return describe(transaction, [each.match for each in _best(found)[skip : skip + count]])


class _Found(NamedTuple):
    minute: str | None
    """None for a page or post."""
    match: Match


@dataclass(frozen=True)
class _Search:
    transaction: Connection
    vector: HalfVector
    wanted: int

    def exactly(self, filters: Filters) -> list[_Found]:
        return self._ask("outwards" if filters == Filters() else "among", filters, most=None)

    def through_index(self, filters: Filters, lists: int) -> list[_Found]:
        self.transaction.execute(SQL["use_index"], [str(lists)])
        found = self._ask("outwards", filters, most=REACH + self.wanted * 10)
        self.transaction.execute(SQL["plan_freely"])
        if len(found) < self.wanted:
            # Few of the nearest pass the filters, so look at some that do.
            found += self._ask("among", filters, most=FEW_ITEMS)
        return found

    def _ask(self, query: str, filters: Filters, most: int | None) -> list[_Found]:
        """Ask for more until there are enough, because many frames may come from one minute."""
        asked = filters.parameters | {"vector": self.vector, "most": most}
        limit = self.wanted + self.wanted // 4
        while True:
            rows = self.transaction.execute(SQL[query], asked | {"limit": limit}).fetchall()
            best = _best(_Found(minute, Match(*match)) for minute, *match in rows)
            if len(best) >= self.wanted or len(rows) < limit:
                return best[: self.wanted]
            limit *= 8


def _best(found: Iterable[_Found]) -> list[_Found]:
    """The best of each page, post and minute, in order."""
    best: dict[UUID | str, _Found] = {}
    for each in sorted(found, key=lambda each: -(each.match.similarity or 0)):
        best.setdefault(each.minute or each.match.item, each)
    return list(best.values())
