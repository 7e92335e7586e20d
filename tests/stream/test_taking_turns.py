"""Every machine tries every job, and Postgres lets one do it."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from threading import Barrier

import pytest
from psycopg.conninfo import make_conninfo

from schemas.alerts import AlertSettings
from schemas.audit import Retention
from schemas.feeds import FeedSettings
from stream.alerts.delivery import deliver_due
from stream.alerts.flags import raise_alerts
from stream.alerts.receivers import courier_for
from stream.audit.retention import apply_retention
from stream.search import index
from stream.store import outbox
from stream.system import open_archive, open_system
from tests import holdings
from tests.receivers import SECRET, receiving
from tests.records import commit, seconds, segment
from tests.sites import Site

pytestmark = pytest.mark.services

MACHINES, VIDEOS = 3, 10


def at_once(job):
    together = Barrier(MACHINES, timeout=300)
    with ThreadPoolExecutor(MACHINES) as machines:
        return list(machines.map(lambda _: (together.wait(), job())[1], range(MACHINES)))


def with_settings(archive, **changes):
    return replace(archive, settings=archive.settings.model_copy(update=changes))


def record_incidents(archive):
    for number in range(VIDEOS):
        video = segment(archive, after_s=600 * number)
        commit(archive, (video, seconds(video, dict.fromkeys(range(6), 0.99))))


def test_an_alert_is_raised_delivered_and_relayed_once(site, system):
    record_incidents(system)
    with receiving() as inbox:
        alerts = AlertSettings(receivers={"hook": {"webhook": inbox.url, "secret": SECRET}})

        def send_alerts():
            with system.database.connection() as transaction:
                raise_alerts(transaction, with_settings(system, alerts=alerts).settings)
            deliver_due(system.database, "hook", courier_for("hook", alerts.receivers["hook"]))
            outbox.relay(system.database, system.producer)

        at_once(send_alerts)
    assert (len(inbox.alerts), len(site.topic("alerts"))) == (VIDEOS, VIDEOS)


def test_retention_erases_an_item_once(site, archive):
    record_incidents(archive)
    feeds = {"tv": FeedSettings(retention=Retention(erase_days=1e-10))}
    at_once(lambda: apply_retention(with_settings(archive, feeds=feeds)))
    assert site.value("SELECT count(*) FROM audit.erasures") == VIDEOS


def test_the_search_index_is_built_once(archive, monkeypatch):
    monkeypatch.setattr(index, "FEWEST_EMBEDDINGS", 1)
    for number in range(4):
        holdings.page(archive, vector=holdings.direction(number))
    assert sum(at_once(lambda: index.update_index(archive.settings))) == 1


def test_machines_that_start_together_found_one_installation(site):
    settings = site.settings

    def start():
        with open_system(settings) as system:
            return system.identifier.key

    assert len(set(at_once(start))) == 1


def test_locks_and_commits_hold_whatever_the_servers_defaults(site, tmp_path):
    lax = "-c synchronous_commit=off -c default_transaction_isolation=serializable"
    url = make_conninfo(site.settings.database_url.get_secret_value(), options=lax)
    names = ["synchronous_commit", "transaction_isolation", "tcp_keepalives_idle"]
    with (
        closing(Site(tmp_path, database_url=url)) as outside,
        open_archive(outside.settings) as archive,
        archive.database.connection() as transaction,
    ):
        found = transaction.execute("SELECT current_setting(unnest(%s::text[]))", [names]).fetchall()
    assert found == [("on",), ("read committed",), ("30",)]
