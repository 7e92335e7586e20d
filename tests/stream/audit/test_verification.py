"""All tampering here is done as the database's owner."""

import shutil
from dataclasses import replace
from functools import partial
from unittest import mock

import pytest

from schemas.errors import UsageError
from schemas.messages import Stored
from stream.audit.checkpoints import read_checkpoint
from stream.audit.entries import KINDS
from stream.audit.log import all_leaves
from stream.audit.sealing import seal
from stream.store.media import NOT_STORED
from stream.system import open_archive
from tests.audit_trail import faults, post
from tests.records import commit, segment
from workers.analysis.jobs import Rejection

pytestmark = pytest.mark.services

COLUMNS = "analysis, score, start_s, end_s, flagged, task, model, detail"
TAMPERING = {
    "UPDATE record.detections SET flagged = false WHERE detection = 3": [
        "detection 3 of item {video} was changed"
    ],
    "UPDATE record.detections SET score = score + 1e-16 WHERE detection = 1": [
        "detection 1 of item {video} was changed"
    ],
    """UPDATE record.detections SET detail = detail || '{"term": "tea"}' WHERE detection = 7""": [
        "detection 7 of item {post} was changed"
    ],
    "DELETE FROM record.detections WHERE detection = 2": ["detection 2 of item {video} was deleted"],
    f"INSERT INTO record.detections ({COLUMNS}) SELECT {COLUMNS} FROM record.detections ORDER BY 1 LIMIT 1": [
        "detection 8 of item {video} was inserted"
    ],
    "UPDATE record.detections SET start_s = 1 - start_s, end_s = 3 - end_s WHERE detection <= 2": [
        "detection 1 of item {video} was changed",
        "detection 2 of item {video} was changed",
    ],
    "UPDATE record.items SET aired_at = now() WHERE kind = 'segment'": ["item {video} was changed"],
    "UPDATE record.contents SET author = 'eve' WHERE author = 'ada'": ["item {post} was changed"],
    "UPDATE record.texts SET text = 'I drink tea'": ["analysis 2 of item {post} was changed"],
    "UPDATE record.texts SET in_feed = 'elsewhere'": ["analysis 2 of item {post} was changed"],
    "DELETE FROM record.gaps": ["analysis 1 of item {video} was changed"],
    "UPDATE record.reviews SET present = false": ["review 1 of item {post} was changed"],
    "DELETE FROM record.reviews": ["review 1 of item {post} was deleted"],
    "INSERT INTO record.outcomes (item, attempt) SELECT item, 2 FROM record.items WHERE kind = 'post'": [
        "outcome {post}/2 was inserted"
    ],
    "UPDATE record.promotions SET forced = true": ["promotion 1 was changed"],
    "UPDATE record.leaves SET salt = NULL WHERE entry = 'review'; UPDATE record.reviews SET note = NULL": [
        "review 1 of item {post} was erased with no tombstone"
    ],
    "DELETE FROM record.leaves WHERE position = 0": [
        "the log's entries 0 to 0 were deleted",
        "item {video} was inserted",
    ],
}


SEALED = "items contents analyses detections gaps texts outcomes reviews promotions leaves"
TABLES = SEALED.split()
SAVE = "; ".join(f"CREATE TABLE saved_{table} AS TABLE record.{table}" for table in TABLES)
UNDO = "; ".join(
    [
        *(f"ALTER TABLE record.{table} DISABLE TRIGGER USER" for table in TABLES),
        "DELETE FROM record.embeddings",
        *(f"DELETE FROM record.{table}" for table in reversed(TABLES)),
        *(f"INSERT INTO record.{table} OVERRIDING SYSTEM VALUE TABLE saved_{table}" for table in TABLES),
        *(f"ALTER TABLE record.{table} ENABLE TRIGGER USER" for table in TABLES),
    ]
)


def test_verify_names_the_row_that_was_tampered_with(site, archive, trail):
    site.sql(SAVE)
    for change, expected in TAMPERING.items():
        site.sql(change)
        named = [fault for fault in faults(archive) if "since the checkpoint" not in fault]
        assert named == [fault.format(video=trail.video.id, post=trail.post.id) for fault in expected], change
        site.sql(UNDO)
    assert faults(archive) == []


def test_a_long_log_is_checked_in_order_and_as_it_stood_at_the_start(site, archive):
    posts = [post(archive, f"word{number}") for number in range(3)]
    commit(archive, *posts)
    seal(archive)
    site.sql("UPDATE record.detections SET score = 0 WHERE detection <> 2")
    with mock.patch("stream.audit.verification.all_leaves", partial(all_leaves, at_once=1)):
        found = faults(archive, show=lambda done, total: site.sql("DELETE FROM record.outcomes"))
    assert [fault.split(" of ")[0] for fault in found] == ["detection 1", "detection 3"]


def test_verify_names_reordered_entries(site, archive, trail):
    site.sql(
        """UPDATE record.leaves SET position = -1 - position WHERE position IN (0, 2);
        UPDATE record.leaves SET position = position + 3 WHERE position < 0"""
    )
    found = "\n".join(faults(archive))
    assert f"item {trail.video.id} was reordered" in found
    assert "the log was rewritten among its entries 0 to" in found


def test_verify_names_a_changed_or_missing_file(archive, trail):
    [picture], video = trail.post.message.pictures, trail.video.message.media
    archive.media.path(picture).write_bytes(b"a retouched picture")
    archive.media.path(video).unlink()
    assert set(faults(archive)) == {
        f"file {picture.sha256} of item {trail.post.id} was changed",
        f"file {video.sha256} of item {trail.video.id} is missing",
    }


def test_an_earlier_checkpoint_shows_a_truncated_and_then_a_rewritten_log(site, archive, trail):
    size = site.value("SELECT max(size) FROM audit.checkpoints")
    shutil.copy(*(site.settings.home / "checkpoints").iterdir(), site.folder / "first.txt")
    commit(archive, later := post(archive, "later"))
    site.call("checkpoint", "-o", "second.txt")
    first, second = (read_checkpoint(site.folder / name) for name in ("first.txt", "second.txt"))
    assert faults(archive, earlier=[first, second]) == []

    for table in ("detections", "texts", "embeddings", "analyses"):
        site.sql(f"DELETE FROM record.{table} WHERE analysis = 3")
    for table in ("outcomes", "contents", "items", "leaves"):
        site.sql(f"DELETE FROM record.{table} WHERE item = %s", later[0].id)
    site.sql("DELETE FROM record.checkpoints WHERE size > %s", size)
    assert "truncated" in faults(archive)[0], "the home keeps its last checkpoint"
    shutil.rmtree(site.settings.home / "checkpoints")
    assert faults(archive, earlier=[first]) == []
    assert "truncated" in site.call("verify", "--checkpoint", "second.txt", status=1).stdout

    commit(archive, post(archive, "instead"))
    seal(archive)
    assert faults(archive) == []
    [fault] = faults(archive, earlier=[second])
    assert "the log was rewritten since" in fault


def test_a_log_signed_again_with_another_key_fails(site, archive, trail):
    site.sql("TRUNCATE record.leaves, record.checkpoints; DELETE FROM record.promotions")
    site.sql("INSERT INTO state.unsealed (entry, key) SELECT 'model', model FROM record.models")
    forger = site.settings.model_copy(update={"home": site.folder / "other"})
    seal(replace(archive, settings=forger))
    assert "the log is signed by" in faults(archive)[0]


def test_a_later_migration_keeps_old_hashes(site, trail):
    for table in ("items", "contents", "analyses", "detections", "gaps", "outcomes", "reviews", "models"):
        site.sql(f"ALTER TABLE record.{table} ADD COLUMN new_in_{table} integer DEFAULT 7")
    name = site.value("SELECT current_database()")
    for setting in ("timezone = 'Asia/Tokyo'", "extra_float_digits = -5", "datestyle = German"):
        site.sql(f"ALTER DATABASE {name} SET {setting}")
    with open_archive(site.settings) as archive:
        assert faults(archive) == []


def test_every_table_that_queues_rows_has_an_entry(site):
    queued = site.sql(
        "SELECT split_part(encode(tgargs, 'escape'), '\\', 1) FROM pg_trigger WHERE tgname = 'await_seal'"
    )
    assert {kind for (kind,) in queued} == KINDS - {"erasure"}


def test_the_command_says_what_it_checked_and_who_signed(site, archive, trail):
    signer = site.value("SELECT DISTINCT signer FROM audit.checkpoints")
    said = site.call("verify", "--signer", signer.upper()).stdout
    assert "7 detections and 2 files" in said
    assert signer in said
    assert "and not by" in faults(archive, signer="0" * 64)[0]


def test_a_checkpoint_is_read_as_windows_saves_it_and_refused_when_edited(site, trail):
    [original] = (site.settings.home / "checkpoints").iterdir()
    copy = site.folder / "copy.txt"
    copy.write_text(original.read_text("utf-8").strip(), "utf-8-sig", newline="\r\n")
    assert read_checkpoint(copy) == read_checkpoint(original)
    copy.write_text(original.read_text("utf-8").replace("\ntime 2", "\ntime 1"), "utf-8")
    with pytest.raises(UsageError, match="does not match its signature"):
        read_checkpoint(copy)


def test_a_file_that_never_arrived_is_no_fault(archive):
    commit(archive, (segment(archive, media=Stored(sha256="0" * 64)), Rejection(NOT_STORED)))
    seal(archive)
    assert faults(archive) == []
