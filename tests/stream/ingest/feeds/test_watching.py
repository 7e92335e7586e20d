"""Feeds against a real database, with the agents' part played by the test."""

import json
import logging
from dataclasses import replace
from datetime import timedelta

import pytest

from schemas.feeds import FeedSettings
from schemas.messages import parse
from stream.ingest.feeds import watching as watching_module
from stream.ingest.feeds.process import watching
from stream.ingest.feeds.video import LiveVideo
from tests import records
from tests.publishers import Channel
from tests.records import ON_AIR
from tests.sites import eventually

pytestmark = pytest.mark.services

ITEMS = "SELECT count(*) FROM audit.items"
CUT_CONNECTIONS = """
SELECT pg_terminate_backend(pid) FROM pg_stat_activity
WHERE datname = current_database() AND application_name = 'mediawatch'
"""


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(watching_module, "PAUSE_S", 0.1)
    monkeypatch.setattr(watching_module, "STANDBY_S", 0.1)


def with_feed(system, **settings):
    return replace(
        system, settings=system.settings.model_copy(update={"feeds": {"f": FeedSettings(**settings)}})
    )


def health(site):
    return next(iter(site.sql("SELECT status, coalesce(paused, error) FROM audit.feeds")), None)


def score_all(site, system):
    for (message,) in site.sql("SELECT message::text FROM record.contents"):
        item = system.identifier.item(parse("segment", message.encode()))
        records.commit(system, (item, records.seconds(item)))


def test_an_outage_turns_the_feed_silent_and_then_stays_in_the_coverage_without_the_password(
    site, system, web, clips, monkeypatch, caplog
):
    caplog.set_level(logging.INFO)
    monkeypatch.setattr(LiveVideo, "patience_s", 2)
    channel = Channel(web, window=1)
    channel.publish(clips[0], 2, ON_AIR)
    with watching(with_feed(system, video=channel.url.replace("//", "//tv:hunter2@") + "?key=hunter2")):
        eventually(lambda: site.value(ITEMS) == 1)
        channel.is_down = True
        eventually(lambda: health(site) == ("silent", "the server answered 503 Service Unavailable"))
        assert site.value("SELECT ended_at = now() FROM audit.coverage WHERE reason LIKE '%%503%%'")
        channel.publish(clips[1], 2, ON_AIR + timedelta(seconds=30))
        channel.is_down = False
        eventually(lambda: site.value(ITEMS) == 2)
        eventually(lambda: len(site.topic("segments.live")) == 2)
    score_all(site, system)
    assert site.sql("SELECT seconds, reason FROM audit.coverage ORDER BY started_at LIMIT 3") == [
        (2, None),
        (28, "the server answered 503 Service Unavailable"),
        (2, None),
    ]
    tables = ("record.contents", "record.outages", "state.feeds", "state.feed_marks")
    kept = [site.sql(f"SELECT * FROM {table}") for table in tables]
    assert "503" in caplog.text
    assert "hunter2" not in f"{kept} {caplog.text} {site.topic('segments.live')}"


def test_one_process_reads_a_feed_and_another_goes_on_where_it_ended_also_when_postgres_drops_it(
    site, system, web, clips
):
    channel = Channel(web, window=9)
    system = with_feed(system, video=channel.url)
    channel.publish(clips[0], 2)
    first = watching(system)
    first.__enter__()
    eventually(lambda: site.value(ITEMS) == 1)
    with watching(system):
        channel.publish(clips[1], 2)
        eventually(lambda: site.value(ITEMS) == 2)
        first.__exit__(None, None, None)
        channel.publish(clips[2], 2)
        eventually(lambda: site.value(ITEMS) == 3)
        site.sql(CUT_CONNECTIONS)
        channel.publish(clips[3], 2)
        eventually(lambda: site.value(ITEMS) == 4)
    assert site.sql("SELECT seconds, reason FROM audit.coverage") == [(8, "waiting to be analysed")]
    assert [each.path for each in web.requests if each.path.endswith(".ts")] == [
        f"/live/{n}.ts" for n in range(4)
    ]


def test_a_feed_waits_for_slow_agents_and_then_brings_the_rest(site, system, clips, tmp_path):
    (inbox := tmp_path / "inbox").mkdir()
    for n in range(3):
        (inbox / f"{n}.ts").write_bytes(clips[n])
    with watching(with_feed(system, folder=inbox, settle_s=0, every_s=0.1, backlog=2)):
        eventually(lambda: health(site) == ("paused", "the agents are behind"))
        assert site.value(ITEMS) == 2
        score_all(site, system)
        eventually(lambda: len(site.topic("segments")) == 3)
        eventually(lambda: health(site) == ("ok", None))


def test_air_time_lost_while_the_agents_lagged_is_not_blamed_on_the_stream(site, system, web, clips):
    channel = Channel(web, window=2)

    def publish(*numbers):
        for n in numbers:
            channel.publish(clips[n], 2, ON_AIR + timedelta(seconds=2 * n))

    publish(0, 1)
    with watching(with_feed(system, video=channel.url, backlog=1)):
        eventually(lambda: health(site) == ("paused", "the agents are behind"))
        publish(2, 3, 4)
        outages = eventually(lambda: score_all(site, system) or site.sql("SELECT reason FROM record.outages"))
    assert outages == [("the agents are behind",)]


def test_a_post_as_long_as_a_book_leaves_the_live_lane(site, system, web):
    entries = "".join(f"<item><title>{text}</title></item>" for text in ("Hello", "Long. " * 9_000))
    web.pages["/feed"] = f'<rss version="2.0"><channel>{entries}</channel></rss>'
    with watching(with_feed(system, rss=f"{web.url}/feed")):
        [live] = eventually(lambda: site.topic("posts.live"))
    assert (json.loads(live)["text"], len(site.topic("posts"))) == ("Hello", 1)


def test_a_nearly_full_disk_stops_intake_and_loses_nothing(site, system, tmp_path, monkeypatch):
    (inbox := tmp_path / "inbox").mkdir()
    (inbox / "a.txt").write_text("Hello")
    monkeypatch.setattr(watching_module, "lack_of_room", lambda _: "the disk is full")
    with watching(with_feed(system, folder=inbox, settle_s=0)):
        eventually(lambda: health(site) == ("paused", "the disk is full"))
        assert site.value(ITEMS) == 0
        monkeypatch.undo()
        assert json.loads(eventually(lambda: site.topic("posts"))[0])["text"] == "Hello"


def test_items_and_position_are_committed_together_or_not_at_all(site, system, web):
    web.pages["/feed"] = '<rss version="2.0"><channel><item><title>Hello</title></item></channel></rss>'
    site.sql("ALTER TABLE state.feed_marks ADD CONSTRAINT refusing CHECK (false)")
    with watching(with_feed(system, rss=f"{web.url}/feed")):
        eventually(lambda: (health(site) or [0])[0] == "failing")
        assert site.value(ITEMS) == 0
        site.sql("ALTER TABLE state.feed_marks DROP CONSTRAINT refusing")
        eventually(lambda: site.topic("posts.live"))
    assert site.sql("SELECT count(*) FROM audit.items UNION ALL SELECT count(*) FROM state.feed_marks") == [
        (1,),
        (1,),
    ]
