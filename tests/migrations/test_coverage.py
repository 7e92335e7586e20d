import random
from datetime import timedelta

import pytest

from stream.store.acceptance import accept
from stream.store.recording import record
from tests.records import ON_AIR, commit, seconds, segment
from workers.analysis.jobs import Rejection

pytestmark = pytest.mark.services

WAITING, NOTHING = "waiting to be analysed", "nothing was received"


def coverage(site, feed="tv"):
    rows = site.sql(
        "SELECT started_at, ended_at, reason FROM audit.coverage WHERE feed = %s ORDER BY 1", feed
    )
    return [
        ((start - ON_AIR).total_seconds(), (end - ON_AIR).total_seconds(), why) for start, end, why in rows
    ]


def scored(*items):
    return [(item, seconds(item)) for item in items]


def test_segments_in_any_order_and_across_midnight_make_one_stretch(site, archive):
    midnight_s = 4 * 3600
    items = [
        segment(archive, str(n), after_s=midnight_s + 6.006 * n, duration_s=6.006) for n in range(-10, 10)
    ]
    random.Random(0).shuffle(items)
    for item in items:
        commit(archive, *scored(item))
    assert coverage(site) == [(midnight_s - 60.06, midnight_s + 60.06, None)]
    assert site.value("SELECT count(*) FROM state.air_time") == 4, "two days, received and analysed"


def test_each_stretch_that_was_not_analysed_has_its_reason_until_a_recording_fills_it(site, archive):
    commit(archive, *scored(segment(archive), segment(archive, "overlap", after_s=4)))
    commit(archive, (segment(archive, "bad", after_s=10), Rejection("it is damaged")))
    with archive.database.connection() as transaction:
        accept(transaction, [segment(archive, "waiting", after_s=40)])
        outage = [ON_AIR + timedelta(seconds=each) for each in (20, 40)]
        transaction.execute(
            "INSERT INTO record.outages (feed, started_at, ended_at, reason) VALUES ('tv', %s, %s, 'down')",
            outage,
        )
    commit(
        archive,
        *scored(segment(archive, "undated", after_s=None), segment(archive, feed="other", after_s=16)),
    )
    commit(archive, *scored(segment(archive, "attached", after_s=16, post=segment(archive).id)))
    assert coverage(site) == [
        (0, 10, None),
        (10, 16, "it is damaged"),
        (16, 20, NOTHING),
        (20, 40, "down"),
        (40, 46, WAITING),
    ]
    commit(archive, *scored(segment(archive, "recording", after_s=8, duration_s=22)))
    assert coverage(site) == [(0, 30, None), (30, 40, "down"), (40, 46, WAITING)]
    answer = site.lines("sql", "SELECT sum(seconds) AS s FROM audit.coverage WHERE analysed AND feed = 'tv'")
    assert answer == [{"s": 30}]


def test_the_latest_attempt_decides(site, archive):
    commit(archive, *scored(segment(archive, "before", after_s=-3)), (segment(archive), Rejection("crashed")))
    assert coverage(site) == [(-3, 3, None), (3, 6, "crashed")]
    commit(archive, *scored(segment(archive, attempt=2)))
    assert coverage(site) == [(-3, 6, None)]
    commit(archive, (segment(archive, attempt=3), Rejection("crashed again")))
    assert coverage(site) == [(-3, 3, None), (3, 6, "crashed again")]


def test_two_agents_add_to_one_day_without_losing_each_others_seconds(site, archive):
    commit(archive, *scored(segment(archive)))
    with archive.database.connection() as slow:
        record(slow, scored(segment(archive, "b", after_s=6)))
        with archive.database.connection() as quick:
            accept(quick, [segment(archive, "c", after_s=12)])
    assert coverage(site) == [(0, 12, None), (12, 18, WAITING)]
