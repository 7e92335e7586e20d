import pytest

from stream.store.database import one_snapshot, open_database

pytestmark = pytest.mark.services

LIMITS = (
    "SELECT current_setting('idle_in_transaction_session_timeout'), current_setting('transaction_timeout')"
)


def test_a_long_report_is_free_of_the_limits_on_a_frozen_console(site):
    with open_database(site.settings, unattended=True) as database:
        database.resize(1, 1)
        with one_snapshot(database) as snapshot:
            assert snapshot.execute(LIMITS).fetchone() == ("0", "0")
        with database.connection() as transaction:
            assert transaction.execute(LIMITS).fetchone() == ("30s", "5min")
