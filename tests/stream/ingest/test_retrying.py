import json

import pytest

from schemas.messages import Piece, Post, Segment, Stored
from stream.audit.erasure import erase_items
from stream.ingest.retrying import rejected_items, run_again
from tests import records, samples
from workers.analysis.jobs import Rejection

pytestmark = pytest.mark.services

CRASH = Rejection("it crashed its decoder")


def stored_video(system, tmp_path, duration_s, seconds=2):
    media = system.media.put(samples.write_video(tmp_path / "a.mp4", seconds=seconds, rate=5))
    pieces = [
        Piece(number=n, duration_s=duration_s) for n in range(Piece(number=0, duration_s=duration_s).total)
    ]
    return [
        system.identifier.item(Segment(feed="tv", at=records.ON_AIR, media=media, piece=p)) for p in pieces
    ]


def test_all_pieces_go_again_under_one_new_attempt_and_what_is_gone_is_skipped(site, system, tmp_path):
    first, second = stored_video(system, tmp_path, 100)
    erased = system.identifier.item(Post(feed="f", text="Forget me"))
    fileless = system.identifier.item(Post(feed="f", text="", pictures=(Stored(sha256="0" * 64),)))
    records.commit(
        system, (first, records.seconds(first)), (second, CRASH), (erased, CRASH), (fileless, CRASH)
    )
    with system.database.connection() as transaction:
        erase_items(transaction, [erased.id], by="test")
    with system.database.connection() as connection:
        assert {*rejected_items(connection)} == {first.id, fileless.id}
        assert rejected_items(connection, "tv") == [first.id]
    for _ in range(2):
        rerun = run_again(system, [first.id, erased.id, fileless.id])
        assert (rerun.attempts, rerun.skipped) == ({first.id: 2}, 2)
    sent = {
        (each["attempt"], each["piece"]["number"]) for each in map(json.loads, site.topic("segments.again"))
    }
    assert (sent, site.topic("posts.again")) == ({(2, 0), (2, 1)}, [])


@pytest.mark.models
def test_retry_scores_a_rejected_video_and_keeps_its_first_attempt(site, system, tmp_path):
    [piece] = stored_video(system, tmp_path, 2)
    whole = system.identifier.item(piece.message.model_copy(update={"piece": None}))
    records.commit(system, (whole, CRASH))
    assert "1 scored, 0 rejected" in site.call("retry").stdout
    assert site.sql("SELECT status, attempt FROM audit.items") == [("scored", 2)]
    assert site.sql("SELECT reason FROM record.outcomes ORDER BY attempt") == [(CRASH.reason,), (None,)]
    assert site.sql("SELECT seconds, analysed FROM audit.coverage") == [(2, True)]
