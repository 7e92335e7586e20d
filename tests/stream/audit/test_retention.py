import io
from dataclasses import replace

import pytest

from schemas.audit import Retention
from schemas.feeds import FeedSettings
from stream.audit.holds import hold_items
from stream.audit.retention import apply_retention
from stream.audit.sealing import seal
from stream.audit.sweeping import turn_away
from stream.store.acceptance import accept
from tests.audit_trail import faults, review
from tests.records import commit, seconds, segment

pytestmark = pytest.mark.services

AN_INSTANT = 1e-10
KEPT = {"held", "pending", "elsewhere"}


@pytest.fixture
def videos(archive):
    videos = {
        name: segment(
            archive,
            media=archive.media.copy(io.BytesIO(name.encode())),
            feed="radio" if name == "elsewhere" else "tv",
        )
        for name in ("clean", "flagged", "reviewed", *KEPT)
    }
    turn_away(archive, list(videos.values()))
    for name, video in videos.items():
        if name != "pending":
            commit(archive, (video, seconds(video, {1: 0.9} if name == "flagged" else {})))
    review(archive, videos["reviewed"], task="smoking")
    with archive.database.connection() as transaction:
        accept(transaction, [videos["pending"]])
        hold_items(transaction, [videos["held"].id], by="rita", reason=None)
    return videos


def files_after(archive, **retention):
    feeds = {"tv": FeedSettings(retention=Retention(**retention))}
    apply_retention(replace(archive, settings=archive.settings.model_copy(update={"feeds": feeds})))
    seal(archive)
    assert faults(archive) == []
    return {path.read_text("utf-8") for path in (archive.settings.home / "media").glob("*/*")}


def test_retention_deletes_nothing_by_default_or_before_its_time(archive, videos):
    assert files_after(archive) == files_after(archive, erase_days=1, unflagged_media_days=1) == set(videos)


def test_unflagged_media_goes_first_and_its_record_stays(site, archive, videos):
    record = (
        "SELECT source, media, score FROM audit.items JOIN audit.detections USING (item) ORDER BY detection"
    )
    before = site.sql(record)
    assert files_after(archive, unflagged_media_days=AN_INSTANT) == set(videos) - {"clean"}
    assert site.sql(record) == before
    assert site.value("SELECT count(*) FROM state.reservations") == 0
    assert site.sql("SELECT item, scope FROM audit.erasures") == [(videos["clean"].id, "media")]

    assert files_after(archive, erase_days=AN_INSTANT) == KEPT
    assert site.value("SELECT count(*) FROM audit.erasures WHERE scope = 'all' AND cause = 'retention'") == 3
