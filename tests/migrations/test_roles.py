from uuid import uuid4

import psycopg
import pytest
from psycopg.conninfo import make_conninfo
from psycopg.errors import InsufficientPrivilege

from schemas.errors import UsageError
from stream.store.database import become_owner, login_url
from stream.store.querying import read_only_query
from stream.system import open_archive, open_system
from tests.records import commit, seconds, segment
from tests.sites import Site

pytestmark = pytest.mark.services

PRIVILEGES = """
    SELECT DISTINCT relnamespace::regnamespace::text, privilege
    FROM pg_class, record.logins,
        unnest('{SELECT,INSERT,UPDATE,DELETE,TRUNCATE,TRIGGER}'::text[]) AS privilege
    WHERE purpose = %s AND relkind IN ('r', 'v', 'm', 'p')
        AND relnamespace::regnamespace::text IN ('record', 'state', 'audit')
        AND has_table_privilege(role, pg_class.oid, privilege)"""


def test_agents_only_append_to_the_record(site, system):
    outside_state = {pair for pair in site.sql(PRIVILEGES, "agent") if pair[0] != "state"}
    assert outside_state == {("record", "SELECT"), ("record", "INSERT"), ("audit", "SELECT")}
    for change in (
        "UPDATE record.detections SET score = 0",
        "DELETE FROM record.items",
        "TRUNCATE record.reviews",
    ):
        with pytest.raises(InsufficientPrivilege), system.database.connection() as transaction:
            transaction.execute(change)


def test_an_auditor_reads_every_audit_view_and_nothing_else(site, system):
    item = segment(system)
    commit(system, (item, seconds(item, {1: 0.99})))
    assert site.sql(PRIVILEGES, "auditor") == [("audit", "SELECT")]
    url = login_url(site.settings.database_url.get_secret_value(), "auditor")
    [(owner,)] = site.sql("SELECT current_user")
    with psycopg.connect(url, autocommit=True) as connection:
        for (view,) in site.sql("SELECT viewname FROM pg_views WHERE schemaname = 'audit'"):
            connection.execute(f"SELECT * FROM audit.{view}")
        connection.execute("RESET ROLE")
        for query in (
            "SELECT * FROM record.installation",
            f"SELECT set_config('role', '{owner}', false)",
            "CREATE TEMPORARY TABLE mine ()",
        ):
            with pytest.raises(InsufficientPrivilege):
                connection.execute(query)
    with pytest.raises(UsageError, match="denied"), read_only_query(site.settings, "TABLE record.items"):
        pass


def test_a_machine_with_only_the_agents_login_records_and_cannot_become_the_owner(site, system):
    url = login_url(site.settings.database_url.get_secret_value(), "agent")
    machine = Site(site.folder)
    machine.environment = site.environment | {"MEDIAWATCH_DATABASE_URL": url}
    with open_system(machine.settings) as other:
        item = segment(other)
        commit(other, (item, seconds(item)))
        with pytest.raises(UsageError, match="owner"), other.database.connection() as transaction:
            become_owner(transaction)
    assert site.value("SELECT count(*) FROM audit.detections") == 6


def test_the_printed_connection_string_is_all_that_an_auditors_machine_needs(site, tmp_path):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    machine = Site(elsewhere, audit__auditor_url=site.call("connection").stdout.strip())
    [row] = machine.lines("sql", "SELECT session_user, count(*) FROM items")
    assert row == {"session_user": f"{site.value('SELECT current_database()')}_auditor", "count": 0}
    assert list(elsewhere.iterdir()) == []


def test_an_owner_that_may_not_create_roles_is_told_what_to_ask_for(servers, tmp_path):
    name = f"plain_{uuid4().hex}"
    with psycopg.connect(servers[0], autocommit=True) as administrator:
        administrator.execute(f"CREATE ROLE {name} LOGIN PASSWORD '{name}' ROLE CURRENT_USER")
        administrator.execute(f"CREATE DATABASE {name} OWNER {name}")
        site = Site(tmp_path, database_url=make_conninfo(servers[0], dbname=name, user=name, password=name))
        advice = site.call("sql", "SELECT 1", status=3).stderr
        administrator.execute(advice.partition("administrator run: ")[2].splitlines()[0])
        with open_archive(site.settings) as archive:
            item = segment(archive)
            commit(archive, (item, seconds(item)))
        assert site.value("SELECT count(*) FROM audit.log") == 4
        administrator.execute(f"DROP DATABASE {name}")
