"""Read back what became of items."""

from collections.abc import Mapping, Sequence
from uuid import UUID

from psycopg import Connection

from schemas.results import Result
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def progress(connection: Connection, items: Sequence[UUID]) -> Mapping[UUID, tuple[int, bool]]:
    """For each item that has begun, how many pieces are analysed and whether it has an outcome."""
    return {item: (pieces, ended) for item, pieces, ended in connection.execute(SQL["progress"], [items])}


def results(connection: Connection, items: Sequence[UUID]) -> Mapping[UUID, Result]:
    """Those of the items that have an outcome."""
    found = (Result.model_validate(result) for (result,) in connection.execute(SQL["results"], [items]))
    return {result.item: result for result in found}
