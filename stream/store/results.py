"""Read back what became of items."""

from collections import Counter
from collections.abc import Mapping, Sequence
from uuid import UUID

from psycopg import Connection

from schemas.results import Result
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def progress(connection: Connection, items: Sequence[UUID]) -> tuple[Counter[UUID], set[UUID]]:
    """How many pieces of each item are analysed, and which items have an outcome."""
    begun = connection.execute(SQL["progress"], [items]).fetchall()
    return Counter({item: pieces for item, pieces, _ in begun}), {item for item, _, ended in begun if ended}


def results(connection: Connection, items: Sequence[UUID]) -> Mapping[UUID, Result]:
    """Those of the items that have an outcome."""
    found = (Result.model_validate(result) for (result,) in connection.execute(SQL["results"], [items]))
    return {result.item: result for result in found}
