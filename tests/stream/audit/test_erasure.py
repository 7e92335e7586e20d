import base64
import io
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain, repeat
from unittest import mock
from uuid import uuid4

import pytest
from psycopg import OperationalError

from schemas.detections import Gap
from schemas.messages import Inline, Origin, Webcam
from stream.audit.erasure import erase_items
from stream.audit.holds import hold_items, release_items
from stream.audit.sealing import seal
from stream.audit.sweeping import sweep_media, turn_away
from stream.ingest.files import Reading, read_file
from stream.ingest.sending import enqueue
from stream.kafka.topics import lag
from stream.panel import viewings
from stream.store.recording import record
from stream.workbench import Arrival, Workbench
from tests.audit_trail import faults, post, review, tables_holding
from tests.panels import add_adverts, take_seat
from tests.records import commit, seconds, segment
from tests.samples import write_picture
from tests.sites import eventually
from workers.analysis.jobs import Rejection

pytestmark = pytest.mark.services

WAITING = "SELECT 1 FROM pg_stat_activity WHERE datname = current_database() AND wait_event = %s"


def erase(archive, *items):
    with archive.database.connection() as transaction:
        erased = erase_items(transaction, [item.id for item in items], by="rita")
    sweep_media(archive)
    seal(archive)
    return erased


def stored(site):
    return {path.read_bytes() for path in (site.settings.home / "media").glob("*/*")}


@pytest.mark.parametrize("sealed_before", [True, False])
def test_erasure_leaves_no_content_and_a_log_that_verifies(site, archive, sealed_before):
    item, findings = post(archive, "zarzuela", author="zarzuela", picture=b"a face")
    video = segment(archive, post=item.id, source="zarzuela.mp4")
    damaged = replace(seconds(video), gaps=(Gap(start_s=5, end_s=6, reason="zarzuela is damaged"),))
    rejected, _ = post(archive, "zarzuela too")
    commit(archive, (item, findings), (video, damaged), (rejected, Rejection("zarzuela is no word")))
    review(archive, item, "it says zarzuela")
    if sealed_before:
        seal(archive)
    counts = "SELECT detection, score, counts FROM audit.detections ORDER BY 1"
    before = site.sql(counts)
    assert len(tables_holding(site, "zarzuela")) >= 8

    assert set(erase(archive, item, rejected).items) == {item.id, video.id, rejected.id}
    assert tables_holding(site, "zarzuela") == tables_holding(site, item.message.pictures[0].sha256) == set()
    assert site.value("SELECT count(*) FROM record.embeddings") == 0
    assert stored(site) == set()
    assert site.sql(counts) == before
    assert site.value("SELECT count(*) FROM audit.log WHERE entry = 'erasure' AND sealed_at IS NOT NULL") == 3
    assert faults(archive) == []
    assert erase(archive, item).items == []


def test_the_salt_goes_with_the_content_so_no_guess_can_be_checked(site, archive, trail):
    about_post = "FROM record.leaves WHERE item = %s AND entry <> 'erasure'"
    assert site.value(f"SELECT count(DISTINCT salt) {about_post}", trail.post.id) == 4
    erase(archive, trail.post)
    assert site.value(f"SELECT count(salt) + count(content_marks) {about_post}", trail.post.id) == 0


def test_erased_scores_are_still_guarded_and_content_cannot_be_planted(site, archive, trail):
    erase(archive, trail.post)
    site.sql("UPDATE record.detections SET score = 0 WHERE detection = 7")
    site.sql("UPDATE record.reviews SET note = 'planted'")
    assert faults(archive) == [
        f"detection 7 of item {trail.post.id} was changed",
        f"review 1 of item {trail.post.id} was given content after its erasure",
    ]


def test_a_viewers_seconds_go_altogether(site, archive):
    item = archive.identifier.item(Webcam(feed="panel", viewing=uuid4(), offset_s=0, frame=Inline(data=b"x")))
    commit(archive, (item, seconds(segment(archive))))
    seal(archive)
    site.sql("UPDATE record.detections SET score = -score WHERE detection = 2")
    assert faults(archive) == [f"detection 2 of item {item.id} was changed"]
    erase(archive, item)
    assert site.value("SELECT count(*) FROM record.detections") == 0
    assert faults(archive) == []


def test_a_file_stays_until_its_last_item_goes(site, archive):
    commit(
        archive, one := post(archive, "one", picture=b"meme"), two := post(archive, "two", picture=b"meme")
    )
    erase(archive, one[0])
    assert stored(site) == {b"meme"}
    erase(archive, two[0])
    assert stored(site) == set()


@pytest.mark.parametrize("moment", ["stored", "admitted"])
def test_a_file_stays_for_an_item_that_is_not_yet_accepted(site, archive, moment):
    commit(archive, first := post(archive, picture=b"meme"))
    second = segment(archive, media=archive.media.copy(io.BytesIO(b"meme")))
    if moment == "admitted":
        turn_away(archive, [second])
    erase(archive, first[0])
    post(archive, picture=b"meme")  # Nor does the erased one take it along when it is sent again.
    assert stored(site) == {b"meme"}

    turn_away(archive, [second])
    commit(archive, (second, seconds(second)))
    sweep_media(archive)
    assert stored(site) == {b"meme"}
    erase(archive, second)
    assert stored(site) == set()


def test_a_file_that_comes_while_postgres_is_away_outlasts_the_erasure_of_its_twin(site, archive, tmp_path):
    commit(archive, first := post(archive, picture=b"meme"))
    (picture := tmp_path / "meme.png").write_bytes(b"meme")
    bench = Workbench(site.settings, archive.identifier, archive.media, mock.Mock(sniff=lambda _: "scan"))
    pool, away_twice = archive.database, chain([OperationalError] * 2, repeat(mock.DEFAULT))
    with mock.patch.object(pool, "getconn", wraps=pool.getconn, side_effect=away_twice):
        [_] = read_file(bench, picture, Reading(Origin(feed="memes"), "post"))
    erase(archive, first[0])
    assert stored(site) == {b"meme"}


def test_a_file_goes_a_day_after_its_other_sender_died(site, archive):
    commit(archive, first := post(archive, picture=b"meme"))
    archive.media.copy(io.BytesIO(b"meme"))
    erase(archive, first[0])
    site.sql("UPDATE state.reservations SET made_at = made_at - interval '1 day'")
    sweep_media(archive)
    assert stored(site) == set()


def test_a_file_that_is_sent_during_its_sweep_is_stored_afresh(site, archive, monkeypatch):
    commit(archive, first := post(archive, picture=b"meme"))
    remove, sending = archive.media.remove, []

    def remove_late(media):
        sending.append(threads.submit(archive.media.copy, io.BytesIO(b"meme")))
        eventually(lambda: sending[0].done() or site.sql(WAITING, "advisory"))
        remove(media)

    monkeypatch.setattr(archive.media, "remove", remove_late)
    with ThreadPoolExecutor() as threads:
        erase(archive, first[0])
    assert archive.media.path(sending[0].result()).read_bytes() == b"meme"


def test_a_pending_item_ends_and_nothing_brings_it_back(site, archive):
    item, findings = post(archive, picture=b"a face")
    with archive.database.connection() as transaction:
        enqueue(transaction, [Arrival(item)])
    erase(archive, item)

    commit(archive, (item, findings))
    review(archive, item, "it says zarzuela")
    replayed, _ = post(archive, picture=b"a face")
    assert turn_away(archive, [replayed]) == {item.id}
    assert tables_holding(site, "zarzuela") == stored(site) == set()
    assert site.sql("SELECT status, reason FROM audit.items") == [("rejected", "erased")]
    assert faults(archive) == []


@pytest.mark.parametrize("first", ["analysis", "erasure"])
def test_an_analysis_that_races_an_erasure_leaves_nothing(site, archive, first):
    item, findings = post(archive)
    with archive.database.connection() as transaction:
        enqueue(transaction, [Arrival(item)])
    with ThreadPoolExecutor() as threads:
        with archive.database.connection() as transaction:
            if first == "analysis":
                record(transaction, [(item, findings)])
                other = threads.submit(erase, archive, item)
            else:
                erase_items(transaction, [item.id], by="rita")
                other = threads.submit(commit, archive, (item, findings))
            eventually(lambda: site.sql(WAITING, "transactionid"))
        other.result()
    assert tables_holding(site, "zarzuela") == set()
    assert faults(archive) == []


def test_a_hold_on_a_feed_blocks_erasure_until_it_is_released(site, archive):
    with archive.database.connection() as transaction:
        hold_items(transaction, [], feeds=["social"], by="rita", reason="case 12")
    commit(archive, posted := post(archive))
    assert erase(archive, posted[0]).held == [posted[0].id]
    with archive.database.connection() as transaction:
        release_items(transaction, [], feeds=["social"], by="rob")
    assert erase(archive, posted[0]).items == [posted[0].id]
    assert site.sql("SELECT feed, held_by, released_by FROM audit.holds") == [("social", "rita", "rob")]
    assert faults(archive) == []


def test_the_command_erases_an_author_except_what_is_held(site, archive):
    posts = [post(archive, word, author=by) for word, by in [("w1", "Ada"), ("w2", "@ada"), ("w3", "adam")]]
    commit(archive, *posts)
    site.call("hold", posts[1][0].id, "--reason", "case 12")
    said = site.call("erase", "--author", "ada ", "--reason", "request 7", status=1).stdout
    assert said.startswith("Erased 1 item.")
    assert str(posts[1][0].id) in said
    assert site.sql("SELECT text FROM audit.texts ORDER BY 1") == [("I smoke w2",), ("I smoke w3",)]
    assert "no item" in site.call("erase", posts[2][0].id, uuid4(), status=2).stderr
    assert site.sql("SELECT item, reason FROM audit.erasures") == [(posts[0][0].id, "request 7")]


def test_the_reason_for_erasing_a_viewer_is_kept(site, archive):
    add_adverts(archive, site.folder, "soap")
    seat = take_seat(archive)
    with archive.database.connection() as transaction:
        viewings.receive(transaction, archive, seat.viewer, seat.message(rating=3))
    site.call("erase", "--viewer", seat.viewer, "--reason", "request 8")
    assert site.sql("SELECT cause, reason FROM audit.erasures") == [("withdrawal", "request 8")]


@pytest.mark.models
def test_a_replay_from_kafka_brings_back_neither_text_nor_picture(site, system):
    picture = {"data": base64.b64encode(write_picture(site.folder / "p.png").read_bytes()).decode()}
    message = json.dumps(
        {"feed": "social", "text": "zarzuela cigars", "author": "ada", "pictures": [picture]}
    )
    site.start("agent", "post")

    def deliver():
        system.producer.send([("posts", "key", message)])
        eventually(lambda: not any(lag(system.broker, system.settings).values()))

    deliver()
    assert stored(site)
    assert "texts" in tables_holding(site, "zarzuela")
    site.call("erase", "--author", "ada")
    deliver()
    assert tables_holding(site, "zarzuela") == tables_holding(site, "cigars") == stored(site) == set()
    assert site.sql("SELECT status FROM audit.items") == [("scored",)]
    assert faults(system) == []
