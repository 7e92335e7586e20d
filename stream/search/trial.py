"""Try a threshold on the archive, or on a sample of a large one. Nothing is recorded."""

from dataclasses import dataclass
from uuid import UUID

from pgvector import HalfVector
from psycopg import Connection

from stream.search.hits import Filters, Hit, Match, describe
from stream.search.index import sample_percent
from stream.search.pictures import nearest
from stream.store.queries import queries_beside
from workers.picture import Vectors

SQL = queries_beside(__file__)

EXAMPLES = 6


@dataclass(frozen=True)
class Trial:
    threshold: float
    similarities: list[float]
    """Of each picture that was compared."""
    is_sample: bool
    matched: int
    strongest: list[Hit]
    just_above: list[Hit]
    just_below: list[Hit]


def try_on_archive(connection: Connection, vector: Vectors, threshold: float | None) -> Trial:
    """With no threshold, one that the nearest hundredth of the pictures reach, and the close runners-up."""
    percent = sample_percent(connection)
    rows = connection.execute(SQL["compare"], [HalfVector(vector), percent], binary=True).fetchall()
    similarities = [row[-1] for row in rows]
    if threshold is None:
        nearest_hundredth = min(similarities[len(rows) // 100], similarities[0] - 0.02) if rows else 0.25
        threshold = min(0.999, max(0.001, int(nearest_hundredth * 1000) / 1000))
    matched = sum(similarity >= threshold for similarity in similarities)

    def hits(start: int, stop: int) -> list[Hit]:
        chosen = rows[start:stop]
        items: dict[int, UUID] = dict(
            connection.execute(SQL["items"], [[row[0] for row in chosen]]).fetchall()
        )
        return describe(connection, [Match(items[analysis], *rest) for analysis, *rest in chosen])

    best = nearest(connection, vector, Filters(), EXAMPLES)  # A sample would miss a rare thing altogether.
    return Trial(
        threshold,
        similarities,
        percent < 100,
        matched,
        strongest=[hit for hit in best if (hit.similarity or 0) >= threshold],
        just_above=hits(max(EXAMPLES, matched - EXAMPLES), matched),
        just_below=hits(matched, matched + EXAMPLES),
    )
