"""The life of a service. PostgreSQL stands for both where only the keeper is at stake: it starts faster."""

import os
import shutil
import signal
import socket
from urllib.parse import urlsplit

import psycopg
import pytest

from deploy import embedded
from schemas.errors import ServiceError
from tests.deploy.running import assert_nothing_runs, eventually, keeper, processes, server

pytestmark = pytest.mark.services


def query(url, text):
    with psycopg.connect(url, connect_timeout=10) as connection:
        cursor = connection.execute(text)
        return cursor.fetchone()[0] if cursor.description else None


def test_first_starts_at_once_share_one_server_until_the_last_leaves(home, hold):
    holders = [hold("postgres", home) for _ in range(3)]
    with embedded.postgres(home) as url:
        started = query(url, "SELECT pg_postmaster_start_time()")
        assert [holder.stdout.readline() for holder in holders] == [b"ready\n"] * 3
    for holder in holders:
        assert query(url, "SELECT pg_postmaster_start_time()") == started
        holder.communicate()
    assert_nothing_runs(home)
    assert "database system is shut down" in (home / "postgres/server.log").read_text()


def test_joining_while_the_service_stops_starts_it_again(home, hold):
    holder = hold("postgres", home)
    holder.stdout.readline()
    holder.stdin.close()
    eventually(lambda: (home / "postgres/server.log").read_text().index("shutdown request"))
    with embedded.postgres(home) as url:
        assert query(url, "SELECT 1") == 1
        assert holder.wait() == 0


def test_ctrl_c_reaches_the_client_alone(home, hold):
    holder = hold("postgres", home)
    holder.stdout.readline()
    with embedded.postgres(home) as url:
        started = query(url, "SELECT pg_postmaster_start_time()")
        os.killpg(holder.pid, signal.SIGINT)
        holder.wait()
        assert query(url, "SELECT pg_postmaster_start_time()") == started


@pytest.mark.parametrize("name", ["postgres", "kafka"])
@pytest.mark.parametrize("with_keeper", [False, True])
def test_killed_parent_leaves_no_orphans(home, hold, name, with_keeper):
    holder = hold(name, home)
    assert holder.stdout.readline() == b"ready\n"
    if with_keeper:
        holder.send_signal(signal.SIGSTOP)
        keeper(home).kill()
    holder.kill()
    eventually(lambda: assert_nothing_runs(home))


@pytest.mark.parametrize("victim", [server, keeper])
def test_killed_service_returns_at_the_same_address_with_its_data(home, victim):
    with embedded.postgres(home) as url:
        query(url, "CREATE TABLE kept AS SELECT 7")
        started = query(url, "SELECT pg_postmaster_start_time()")
        victim(home).kill()

        def restarted():
            assert query(url, "SELECT pg_postmaster_start_time()") > started

        eventually(restarted)
        assert query(url, "TABLE kept") == 7
    assert_nothing_runs(home)


@pytest.mark.parametrize(("name", "draft"), [("postgres", "data.draft/base"), ("kafka", "scratch")])
def test_kill_during_the_first_start_does_no_harm(home, hold, name, draft):
    holder = hold(name, home)
    eventually((home / name / draft).stat)
    holder.send_signal(signal.SIGSTOP)
    keeper(home).kill()
    holder.kill()
    assert hold(name, home).communicate()[0] == b"ready\n"


def test_data_survives_a_copy_a_stale_pid_file_a_taken_port_and_a_lost_password(home, tmp_path):
    with embedded.postgres(home) as first:
        query(first, "CREATE TABLE kept AS SELECT 7")
    with embedded.postgres(home) as again:
        assert again == first
    copy = shutil.copytree(home, tmp_path / "copy")
    (copy / "postgres/data/postmaster.pid").write_text(f"{os.getpid()}\n")
    with socket.create_server(("127.0.0.1", urlsplit(first).port)), embedded.postgres(copy) as moved:
        assert query(moved, "TABLE kept") == 7
    (copy / "postgres/access.json").unlink()
    with embedded.postgres(copy) as renewed:
        assert query(renewed, "TABLE kept") == 7


def test_server_that_cannot_start_names_the_cause_and_its_log(home):
    with embedded.postgres(home):
        pass
    with (home / "postgres/data/postgresql.conf").open("a") as settings:
        settings.write("no_such_setting = 1\n")
    with pytest.raises(ServiceError, match=r"no_such_setting.*server\.log"), embedded.postgres(home):
        pass
    assert_nothing_runs(home)


def test_home_that_is_a_file_is_refused(home):
    home.touch()
    with pytest.raises(ServiceError, match="MEDIAWATCH_HOME"), embedded.postgres(home):
        pass


def test_leaving_before_the_services_are_ready_leaves_nothing_running(home):
    with embedded.start(home, "postgres", "kafka"):
        assert processes(home)
    assert_nothing_runs(home)
