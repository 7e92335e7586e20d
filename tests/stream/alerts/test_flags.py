import json
import subprocess
import sys
from dataclasses import replace
from itertools import permutations
from pathlib import Path

import pytest

from schemas.alerts import AlertSettings
from schemas.detections import Detection
from schemas.messages import Post
from stream.alerts.flags import raise_alerts
from stream.store import outbox
from stream.store.acceptance import accept
from stream.store.recording import record
from tests import holdings
from tests.receivers import SECRET
from tests.records import CARD, commit, seconds, segment
from workers.analysis.jobs import Embedding, Findings, Rejection
from workers.analysis.searches import Search, searched

pytestmark = pytest.mark.services

HOOK = {"webhook": "http://127.0.0.1/never-called", "secret": SECRET}


def look(archive, **alerts):
    settings = archive.settings.model_copy(update={"alerts": AlertSettings(**alerts)})
    with archive.database.connection() as transaction:
        raise_alerts(transaction, settings)


def smoking(item):
    return item, seconds(item, dict.fromkeys(range(1_000), 0.8))


def post(archive, text, feed="posts", attempt=1, **scores):
    found = [Detection(task=task, score=s, flagged=s >= 0.5, model=CARD.id) for task, s in scores.items()]
    return archive.identifier.item(Post(feed=feed, text=text, attempt=attempt)), Findings(
        (*found,) * 2, (CARD,)
    )


def test_an_incident_raises_one_alert_whatever_order_its_segments_are_analysed_in(site, archive):
    for number, order in enumerate(permutations(range(3))):
        items = [segment(archive, f"{n}", after_s=6 * n, feed=f"order {number}") for n in range(3)]
        with archive.database.connection() as transaction:
            accept(transaction, items)
        for n in order:
            commit(archive, smoking(items[n]))
            look(archive)
    assert site.sql("SELECT count(*), count(DISTINCT feed) FROM audit.alerts") == [(6, 6)]


def test_an_incident_raises_one_alert_whatever_order_its_minutes_are_analysed_in(site, archive):
    for piece in (2, 0, 1):
        commit(archive, smoking(segment(archive, duration_s=180, piece=piece)))
        look(archive)
    assert site.value("SELECT count(*) FROM audit.alerts") == 1


def test_an_incident_that_waited_for_a_clean_segment_gets_its_alert(site, archive):
    clean, smoky = segment(archive, "clean"), segment(archive, "smoky", after_s=6)
    with archive.database.connection() as transaction:
        accept(transaction, [clean])
    commit(archive, smoking(smoky))
    look(archive)
    commit(archive, (clean, seconds(clean)))
    look(archive)
    assert site.sql("SELECT type, item FROM audit.alerts") == [("smoking", smoky.id)]


def test_a_stray_second_raises_nothing(site, archive):
    item = segment(archive)
    commit(archive, (item, seconds(item, {2: 0.8})))
    look(archive)
    assert site.sql("SELECT * FROM audit.alerts") == []


def test_a_growing_incident_reaches_further_receivers_under_the_same_id(site, archive):
    rules = {"any": {"to": ["chat"]}, "long": {"min_seconds": 10, "to": ["mail"]}}
    told = []
    for after_s in (0, 6, 12):
        commit(archive, smoking(segment(archive, f"{after_s}", after_s=after_s)))
        look(archive, rules=rules, receivers={"chat": HOOK, "mail": HOOK})
        told.append(site.value("SELECT array_agg(receiver ORDER BY receiver) FROM audit.alerts"))
    assert told == [["chat", "topic"], ["chat", "mail", "topic"], ["chat", "mail", "topic"]]
    assert site.value("SELECT count(DISTINCT alert) FROM audit.alerts") == 1


def test_rules_choose_by_feed_task_and_score(site, archive):
    wanted = post(archive, "wanted", sexism=0.95, tobacco_term=0.99)
    commit(
        archive, wanted, post(archive, "low", sexism=0.6), post(archive, "other", "elsewhere", sexism=0.99)
    )
    look(archive, rules={"strong": {"feeds": ["posts"], "tasks": ["sexism"], "min_score": 0.9}})
    assert site.sql("SELECT type, item FROM audit.alerts") == [("sexism", wanted[0].id)]


def test_a_saved_detector_alerts_once_for_a_post_and_once_for_each_minute_on_air(site, archive):
    picture = Embedding("clip-made-up", holdings.direction(0), 0)
    detectors = [Search(name, name, picture.vector, 0.5) for name in ("beer", "wine")]
    rules = {"all": {"to": []}, "beer": {"tasks": ["search:beer"]}}
    videos = [segment(archive, f"{after_s}", after_s=after_s) for after_s in (6, 0, 60)]
    item, _ = post(archive, "a picture")
    for each, findings in (
        *((video, replace(seconds(video), embeddings=(picture,))) for video in videos),
        (item, Findings((), (), embeddings=(replace(picture, start_s=None, picture=0),))),
    ):
        commit(archive, (each, searched(findings, detectors)))
        look(archive, rules=rules, receivers={"desk": HOOK})
    alerted = "SELECT type, receiver, array_agg(item ORDER BY raised_at) FROM audit.alerts GROUP BY 1, 2"
    assert sorted(site.sql(alerted)) == [
        (task, receiver, [videos[0].id, videos[2].id, item.id])
        for task, receiver in (("search:beer", "desk"), ("search:beer", "topic"), ("search:wine", "topic"))
    ]


def test_a_retry_raises_alerts_and_a_second_scoring_does_not(site, archive):
    commit(
        archive, post(archive, "scored", sexism=0.1), (post(archive, "rejected")[0], Rejection("it failed"))
    )
    retried = post(archive, "rejected", attempt=2, sexism=0.9)
    commit(archive, post(archive, "scored", attempt=2, sexism=0.9), retried)
    look(archive)
    assert site.sql("SELECT item FROM audit.alerts") == [(retried[0].id,)]


def test_a_rolled_back_detection_raises_nothing(site, archive):
    with archive.database.connection() as connection, connection.transaction(force_rollback=True):
        record(connection, [post(archive, "gone", sexism=0.9)])
    look(archive)
    assert site.sql("SELECT * FROM audit.alerts") == []


def test_the_example_consumer_reads_an_alert_that_holds_no_content(site, system):
    item, findings = post(system, "some private words", sexism=0.9)
    commit(system, (item, findings))
    look(system)
    assert site.value("SELECT status FROM audit.alerts") == "pending"
    outbox.relay(system.database, system.producer)
    assert site.value("SELECT status FROM audit.alerts") == "delivered"
    [value] = site.topic("alerts")
    assert b"private" not in value

    broker, example = system.broker, Path(__file__).parents[3] / "examples" / "consumer.py"
    login = {"KAFKA_USERNAME": broker.username, "KAFKA_PASSWORD": broker.password}
    command = [sys.executable, example, broker.servers[0], f"{system.settings.topic_prefix}.alerts"]
    environment = login | {"KAFKA_PROTOCOL": "SASL_PLAINTEXT"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as consumer:
        line = consumer.stdout.readline()
        consumer.kill()
    assert line == f"Possible sexism in posts, score 0.90 {json.loads(value)['link']}\n"
    assert line.endswith(f"/items/{item.id}\n")
