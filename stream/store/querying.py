"""Run a user's query, read-only and as the auditor."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice

import psycopg

from schemas.errors import UsageError
from schemas.settings import Settings
from stream.store.database import database_url, login_url, patient
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


@contextmanager
def auditor_url(settings: Settings) -> Iterator[str]:
    if settings.audit.auditor_url:
        yield settings.audit.auditor_url.get_secret_value()
    else:
        with database_url(settings) as url:
            yield login_url(url, "auditor")


@contextmanager
def read_only_query(settings: Settings, query: str) -> Iterator[tuple[list[str], Iterator[Sequence[object]]]]:
    """Its column names, and its rows as they arrive."""
    with auditor_url(settings) as url, closing(psycopg.connect(patient(url))) as connection:
        connection.read_only = True
        connection.execute(SQL["configure"])
        try:
            # A cursor takes one query and nothing else, so none can end the read-only transaction.
            cursor = connection.cursor("answer")
            cursor.itersize = 2_000
            cursor.execute(query.encode())
            rows = iter(cursor)
            first = list(islice(rows, 1))
            yield [column.name for column in cursor.description or ()], chain(first, rows)
        except psycopg.Error as error:
            if connection.broken:
                raise
            hint = error.diag.message_hint or "`sql` runs one SELECT on the views in `audit`."
            raise UsageError(f"the query failed: {error.diag.message_primary or error}. {hint}") from None
