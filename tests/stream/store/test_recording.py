import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from stream.store import outbox
from stream.store.recording import record
from tests.records import commit, seconds, segment
from workers.analysis.jobs import Rejection

pytestmark = pytest.mark.services


def test_resent_segment_is_counted_once(site, system):
    item = segment(system)
    commit(system, (item, seconds(item)), (item, seconds(item)))
    commit(system, (item, seconds(item, {1: 0.9})))
    assert site.sql("SELECT count(*), bool_or(flagged) FROM audit.detections") == [(6, False)]


def test_a_long_video_is_scored_when_its_last_piece_is(site, system):
    pieces = [segment(system, duration_s=180, piece=number) for number in (2, 0, 1)]
    statuses = []
    for piece in pieces:
        commit(system, (piece, seconds(piece)))
        statuses.append(site.value("SELECT status FROM audit.items"))
    assert statuses == ["pending", "pending", "scored"]
    assert site.value("SELECT sum(end_s - start_s) FROM audit.detections") == 180


def test_agents_that_finish_pieces_at_once_still_conclude_the_video(site, system):
    pieces = [segment(system, f"film {n}", duration_s=240, piece=p) for n in range(10) for p in range(4)]
    with ThreadPoolExecutor(4) as agents:
        list(agents.map(lambda piece: commit(system, (piece, seconds(piece))), pieces))
    assert site.sql("SELECT status, count(*) FROM audit.items GROUP BY 1") == [("scored", 10)]


def test_a_rejected_piece_is_a_gap_in_a_scored_video(site, system):
    first, second = (segment(system, duration_s=90, piece=number) for number in (0, 1))
    commit(system, (first, seconds(first)), (second, Rejection("it crashed")))
    assert site.value("SELECT status FROM audit.items") == "scored"
    assert site.sql("SELECT start_s, end_s, reason FROM audit.gaps") == [(60, 90, "it crashed")]


def test_a_later_attempt_replaces_the_earlier_in_the_views_only(site, system):
    for attempt, scores in enumerate([{1: 0.9}, {2: 0.8}], 1):
        item = segment(system, attempt=attempt)
        commit(system, (item, seconds(item, scores)))
    assert site.sql("SELECT start_s FROM audit.detections WHERE flagged") == [(2,)]
    assert site.value("SELECT attempt FROM audit.items") == 2
    assert site.value("SELECT count(*) FROM record.detections") == 12


def test_only_a_committed_rejection_reaches_the_rejected_topic(site, system):
    kept, undone = segment(system, "kept"), segment(system, "undone")
    commit(system, (kept, Rejection("bad \x00 bytes")))
    with system.database.connection() as transaction, transaction.transaction(force_rollback=True):
        record(transaction, [(undone, Rejection("never happened"))])
    outbox.relay(system.database, system.producer)
    [notice] = map(json.loads, site.topic("rejected"))
    assert (notice["item"], notice["reason"]) == (str(kept.id), "bad \ufffd bytes")


def test_a_letter_stays_in_the_outbox_until_kafka_has_it(site, system):
    commit(system, (segment(system), Rejection("bad")))
    system.producer.close()
    with pytest.raises(Exception, match="closed"):
        outbox.relay(system.database, system.producer)
    assert site.value("SELECT count(*) FROM state.outbox") == 1
