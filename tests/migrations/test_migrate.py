from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files

import psycopg
import pytest

from stream.store.migrate import migrate

pytestmark = pytest.mark.services


def test_processes_that_start_together_apply_each_migration_once(site):
    url = site.settings.database_url.get_secret_value()

    def start(_):
        with psycopg.connect(url, autocommit=True) as connection:
            migrate(connection)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(start, range(6)))
    shipped = sorted(file.name for file in files("migrations").iterdir() if file.name.endswith(".sql"))
    assert [name for (name,) in site.sql("SELECT name FROM record.migrations ORDER BY number")] == shipped


def test_an_older_program_refuses_a_newer_database(site):
    site.sql("INSERT INTO record.migrations VALUES (999, '999_from_the_future.sql')")
    assert "newer mediawatch" in site.call("sql", "SELECT 1", status=3).stderr


def test_every_audit_view_and_column_has_a_comment(site):
    uncommented = site.sql(
        """SELECT relname, attname FROM pg_class JOIN pg_attribute ON attrelid = pg_class.oid
        WHERE relnamespace = 'audit'::regnamespace AND attnum > 0
        AND (col_description(attrelid, attnum) IS NULL OR obj_description(attrelid, 'pg_class') IS NULL)"""
    )
    assert uncommented == []
