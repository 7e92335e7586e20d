import json
import threading
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest
from kafka import KafkaAdminClient, TopicPartition

from schemas.messages import Post
from schemas.settings import Settings
from stream.agents.precedence import LaneBench, Precedence
from stream.items import Identifier
from stream.kafka.topics import Urgency, lag, progress
from stream.workbench import Arrival
from tests import samples
from tests.sites import eventually


def test_live_work_goes_between_two_portions_of_a_bulk_batch():
    precedence, order, live_has_begun = Precedence(), [], threading.Event()
    analyst = SimpleNamespace(analyse=lambda jobs, _: order.append("bulk") or [None] * len(jobs))
    bench = LaneBench(
        Settings(), Identifier(b"key"), None, analyst, partial(precedence.give_way, Urgency.FILES)
    )
    long_posts = [Arrival(bench.identifier.item(Post(feed="f", text="a" * 50_000))) for _ in range(3)]

    def slow_live_batch(_):
        live_has_begun.set()
        threading.Event().wait(0.2)
        order.append("live")

    def bulk_batch(_):
        for _ in bench.analyse(long_posts):
            if not live_has_begun.is_set():
                threading.Thread(
                    target=precedence.announced(slow_live_batch, Urgency.LIVE), args=([],)
                ).start()
                live_has_begun.wait()

    precedence.announced(bulk_batch, Urgency.FILES)([])
    assert order == ["bulk", "live", "bulk", "bulk"]


@pytest.mark.services
@pytest.mark.models
def test_messages_that_kafka_deleted_unread_raise_an_alert_and_can_be_sent_again(site, system):
    site.call("send", samples.write_video(site.folder / "a.mp4", seconds=1, rate=5))
    [full] = [each for each in progress(system.broker, system.settings) if each.end]
    with closing(KafkaAdminClient(**system.broker.client_options())) as admin:
        admin.delete_records({TopicPartition(full.topic, full.partition): full.end})
    site.start("agent", "segment")
    [alert] = map(json.loads, eventually(lambda: site.topic("alerts")))
    assert (alert["type"], "deleted 1 unread" in alert["summary"]) == ("messages_lost", True)
    assert "1 scored" in site.call("retry", "--pending").stdout
    eventually(lambda: not any(lag(system.broker, system.settings).values()))
    assert not any(each.lost for each in progress(system.broker, system.settings))
    assert len({json.loads(each)["id"] for each in site.topic("alerts")}) == 1
