from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import permutations
from random import Random

import pytest

from stream.store.reviews import Answer, decide, undo
from tests.records import ON_AIR, commit, seconds, segment

pytestmark = pytest.mark.services


def air(archive, after_s, scores, **fields):
    item = segment(archive, f"segment at {after_s}", after_s=after_s, **fields)
    commit(archive, (item, seconds(item, scores)))
    return item


def incidents(site, feed="tv"):
    rows = site.sql(
        "SELECT started_at, ended_at, smoking_s FROM audit.incidents WHERE feed = %s ORDER BY 1", feed
    )
    return [((start - ON_AIR).total_seconds(), (end - ON_AIR).total_seconds(), s) for start, end, s in rows]


def test_an_incident_spans_segments_whatever_order_they_arrive_in(site, archive):
    stream = [(0, {4: 0.7, 5: 0.7}), (6.006, dict.fromkeys(range(6), 0.8)), (12.012, {0: 0.9})]
    for number, order in enumerate(permutations(stream)):
        for after_s, scores in order:
            air(archive, after_s, scores, feed=f"order {number}", duration_s=6.006)
        assert incidents(site, f"order {number}") == [(4, 13.012, 9.012)]


def test_the_evidence_is_the_second_with_the_peak_score(site, archive):
    air(archive, 0, {5: 0.7})
    peak = air(archive, 6, {0: 0.6, 1: 0.95})
    assert site.sql("SELECT evidence_item, evidence_s, peak_score FROM audit.incidents") == [
        (peak.id, 1, 0.95)
    ]


def test_a_short_pause_joins_and_a_long_one_divides(site, archive):
    air(archive, 0, dict.fromkeys([0, 1, 4, 5, 9, 10], 0.8), duration_s=20)
    assert incidents(site) == [(0, 6, 4), (9, 11, 2)]


def test_a_stray_second_is_an_incident_only_with_a_very_high_score(site, archive):
    air(archive, 0, {2: 0.9, 12: 0.99}, duration_s=20)
    assert incidents(site) == [(12, 13, 1)]


def test_air_time_that_two_segments_share_counts_once(site, archive):
    air(archive, 0, {3: 0.8, 4: 0.8, 5: 0.8})
    air(archive, 4, {0: 0.8, 1: 0.8, 2: 0.8})
    assert incidents(site) == [(3, 7, 4)]


def test_videos_without_an_air_time_never_join(site, archive):
    for name in ("one", "another"):
        item = segment(archive, name, after_s=None)
        commit(archive, (item, seconds(item, {1: 0.8, 2: 0.8})))
    assert site.sql("SELECT started_at, start_s, end_s FROM audit.incidents") == [(None, 1, 3)] * 2


def test_an_id_keeps_resolving_when_incidents_merge(site, archive):
    air(archive, 12, {0: 0.8, 1: 0.8})
    air(archive, 0, {4: 0.8, 5: 0.8})
    older, newer = (incident for (incident,) in site.sql("SELECT incident FROM audit.incidents ORDER BY 1"))
    air(archive, 6, dict.fromkeys(range(6), 0.8))
    for known in (older, newer):
        assert site.value("SELECT audit.incident_of(%s)", known) == older


def review(archive, item, present, start=None, end=None):
    with archive.database.connection() as transaction:
        return decide(
            transaction, "reviewer", [Answer(item.id, "smoking", present, True, start=start, end=end)]
        )


def test_a_review_overrides_the_model_until_it_is_undone(site, archive):
    item = air(archive, 0, dict.fromkeys(range(2, 6), 0.8), duration_s=20)
    review(archive, item, True, 6, 8)
    assert incidents(site) == [(2, 8, 6)]
    decision = review(archive, item, False, 0, 5)
    assert incidents(site) == [(5, 8, 3)]
    with archive.database.connection() as transaction:
        undo(transaction, "reviewer", decision)
    assert incidents(site) == [(2, 8, 6)]
    assert site.value("SELECT count(*) FROM audit.detections WHERE counts") == 6


def test_a_confirmed_stray_second_is_an_incident(site, archive):
    review(archive, air(archive, 0, {2: 0.6}), True, 2, 3)
    assert incidents(site) == [(2, 3, 1)]


def test_scoring_again_replaces_an_incident_and_its_id_still_resolves(site, archive):
    air(archive, 0, {1: 0.8, 2: 0.8})
    earlier = site.value("SELECT incident FROM audit.incidents")
    air(archive, 0, {2: 0.8, 3: 0.8, 4: 0.8}, attempt=2)
    assert incidents(site) == [(2, 5, 3)]
    assert site.value("SELECT incident = audit.incident_of(%s) FROM audit.incidents", earlier)


def test_incidents_kept_up_in_any_order_equal_those_rebuilt_from_the_record(site, archive):
    chance = Random(3)
    starts = chance.sample(range(0, 240, 6), 40)
    scores = [
        {second: chance.uniform(0.5, 1) for second in range(6) if chance.random() < 0.35} for _ in starts
    ]
    with ThreadPoolExecutor(4) as agents:
        list(agents.map(partial(air, archive), starts, scores))
    kept = site.sql("SELECT * FROM audit.incidents ORDER BY 1")
    site.sql("DELETE FROM state.smoking_runs; SELECT state.rejoin(array_agg(analysis)) FROM record.analyses")
    assert len(kept) > 5
    assert kept == site.sql("SELECT * FROM audit.incidents ORDER BY 1")
