import pytest

from stream.store.acceptance import accept
from stream.store.status import feed_counts, fold_tallies
from tests.records import commit, seconds, segment
from workers.analysis.jobs import Rejection

pytestmark = pytest.mark.services


def test_the_books_equal_the_record_through_retries_and_folding(site, system):
    waiting = segment(system, "waiting")
    with system.database.connection() as transaction:
        accept(transaction, [waiting])
    for number in range(40):
        item, again = segment(system, f"{number}"), segment(system, f"{number}", attempt=2)
        commit(system, (item, Rejection("it failed")))
        if number % 4:
            commit(system, (again, seconds(again)))
    with system.database.connection() as transaction:
        fold_tallies(transaction)
        [books] = feed_counts(transaction)
    assert (books.received, books.oldest_pending) == (41, waiting.id)
    assert dict(site.sql("SELECT status, count(*) FROM audit.items GROUP BY status")) == {
        "scored": books.scored,
        "rejected": books.rejected,
        "pending": books.pending,
    }
    assert site.value("SELECT count(*) FROM state.tallies") == 1
