import multiprocessing
import threading
from contextlib import contextmanager
from datetime import UTC, datetime
from types import SimpleNamespace
from uuid import uuid4

import pytest

from schemas.alerts import Alert, AlertSettings, Receiver
from stream import alerts
from stream.alerts import delivery, metrics
from stream.alerts.delivery import deliver_due
from stream.alerts.receivers import courier_for
from stream.alerts.register import Notice, register
from tests import web
from tests.receivers import SECRET, receiving
from tests.records import commit, seconds, segment
from tests.sites import eventually


def raise_for(system, receiver, count=1):
    about = {"type": "smoking", "summary": "Smoking", "raised_at": datetime.now(UTC), "link": "/"}
    with system.database.connection() as transaction:
        register(transaction, [Notice(Alert(id=uuid4(), **about), {receiver}) for _ in range(count)])


@contextmanager
def sender(system, **settings):
    [duty] = alerts.duties(system.settings.model_copy(update={"alerts": AlertSettings(**settings)})).values()
    process = multiprocessing.get_context("spawn").Process(target=duty)
    process.start()
    try:
        yield
    finally:
        process.kill()
        process.join()


@pytest.mark.services
def test_a_refused_webhook_is_sent_again_later_with_the_same_id(site, archive):
    with receiving(refusals=1) as inbox:
        courier = courier_for("hook", Receiver(webhook=inbox.url, secret=SECRET))
        raise_for(archive, "hook")
        for _ in range(2):
            deliver_due(archive.database, "hook", courier)
        assert site.sql("SELECT status, attempts, last_error FROM audit.alerts") == [
            ("pending", 1, "it answered 503")
        ]
        site.sql("UPDATE state.deliveries SET due_at = due_at - interval '2 seconds'")
        deliver_due(archive.database, "hook", courier)
    assert {headers["webhook-id"] for headers, _, _ in inbox.requests} == {inbox.alerts[0]["id"]}
    assert site.sql("SELECT status, attempts, last_error FROM audit.alerts") == [("delivered", 2, None)]


@pytest.mark.services
def test_a_flood_becomes_a_digest(site, archive):
    with receiving() as inbox:
        courier = courier_for("chat", Receiver(apprise=inbox.url.replace("http", "json", 1)))
        for count in (1, 500):
            raise_for(archive, "chat", count)
            deliver_due(archive.database, "chat", courier)
        assert len(inbox.bodies) == 1
        site.sql("UPDATE state.deliveries SET delivered_at = delivered_at - interval '1 minute'")
        deliver_due(archive.database, "chat", courier)
    assert [body["title"] for body in inbox.bodies] == ["mediawatch: 1 alert", "mediawatch: 500 alerts"]
    assert site.value("SELECT count(*) FROM audit.alerts WHERE status = 'delivered'") == 501


def test_a_digest_fits_a_chat_that_limits_its_length(monkeypatch):
    monkeypatch.setattr("apprise.NotifyBase.body_maxlen", 1_000)
    alert = Alert(id=uuid4(), type="smoking", summary="s" * 100, raised_at=datetime.now(UTC), link="l" * 100)
    with receiving() as inbox:
        courier_for("chat", Receiver(apprise=inbox.url.replace("http", "json", 1))).deliver([alert] * 30)
    [body] = inbox.bodies
    assert len(body["title"] + body["message"]) <= 1_000
    assert f"And {30 - body['message'].count(alert.link)} more" in body["message"]


@pytest.mark.services
def test_a_clock_that_is_set_back_holds_up_no_webhook(site, archive):
    with receiving() as inbox:
        courier = courier_for("hook", Receiver(webhook=inbox.url, secret=SECRET))
        for _ in range(2):
            raise_for(archive, "hook")
            deliver_due(archive.database, "hook", courier)
            site.sql("UPDATE state.deliveries SET delivered_at = delivered_at + interval '1 hour'")
    assert len(inbox.alerts) == 2


@pytest.mark.services
def test_a_failing_chat_is_tried_no_more_often_than_it_gets_digests(archive, monkeypatch):
    pauses = []
    monkeypatch.setattr(delivery, "time", SimpleNamespace(sleep=pauses.append))
    raise_for(archive, "chat")
    deliver_due(archive.database, "chat", SimpleNamespace(most=9, pause_s=60, deliver=lambda _: "refused"))
    assert pauses == [60]


@pytest.mark.services
def test_a_dead_receiver_blocks_no_other_and_stalled_agents_raise_an_alert(site, system):
    item = segment(system)
    commit(system, (item, seconds(item, {1: 0.8, 2: 0.8})))
    system.producer.send([("posts", "key", "a message that no agent reads")])
    with receiving(hanging=True) as dead, receiving() as alive:
        receivers = {"dead": {"webhook": dead.url}, "alive": {"webhook": alive.url}}
        with sender(
            system, lag_seconds=1, receivers={k: v | {"secret": SECRET} for k, v in receivers.items()}
        ):
            eventually(lambda: {"smoking", "lag_growing"} <= {alert["type"] for alert in alive.alerts})
        assert dead.requests == []


@pytest.mark.services
def test_metrics_give_each_feeds_books_even_while_kafka_hangs(system, monkeypatch):
    item = segment(system, feed='a "quoted" feed')
    commit(system, (item, seconds(item)))
    client = web.client(system, "auditor")
    books = r'mediawatch_items_scored{feed="a \"quoted\" feed"} 1.0'
    monkeypatch.setattr(metrics, "KAFKA_PATIENCE_S", None)
    assert {books, "mediawatch_kafka_up 1.0"} <= set(client.get("/metrics").text.splitlines())
    monkeypatch.setattr(metrics, "KAFKA_PATIENCE_S", 0.1)
    monkeypatch.setattr(metrics, "lag", lambda *_: scraped.wait())
    scraped = threading.Event()
    lines = client.get("/metrics").text.splitlines()
    scraped.set()
    assert {books, "mediawatch_kafka_up 0.0"} <= set(lines)
