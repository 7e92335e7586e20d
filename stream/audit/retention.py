"""Delete what each feed's settings no longer keep."""

import time
from functools import partial
from typing import Literal

from schemas.settings import Settings
from stream.audit.disk import sample_disks
from stream.audit.erasure import erase_items
from stream.audit.sweeping import sweep_media
from stream.outages import patiently
from stream.store.archive import Archive
from stream.store.queries import queries_beside
from stream.system import open_archive

SQL = queries_beside(__file__)

EVERY_SECONDS = 600
AT_ONCE = 500


def run_retention(settings: Settings) -> None:
    with open_archive(settings, "mediawatch retention") as archive:
        while True:
            patiently(partial(apply_retention, archive), seconds=None)
            time.sleep(EVERY_SECONDS)


def apply_retention(archive: Archive) -> None:
    for name, feed in archive.settings.feeds.items():
        _expire(archive, name, "all", feed.retention.erase_days)
        _expire(archive, name, "media", feed.retention.unflagged_media_days)
    sweep_media(archive)
    archive.media.tidy()
    with archive.database.connection() as transaction:
        sample_disks(transaction, archive.settings)


def _expire(archive: Archive, feed: str, scope: Literal["all", "media"], days: float | None) -> None:
    if days is None:
        return
    with archive.database.connection() as reading:
        if reading.execute(SQL["take_turn"]).fetchone() != (True,):
            return
        due = reading.cursor("due").execute(SQL["due"], {"feed": feed, "scope": scope, "days": days})
        while items := [item for (item,) in due.fetchmany(AT_ONCE)]:
            with archive.database.connection() as transaction:
                reason = f"older than {days:g} days"
                erase_items(transaction, items, by="retention", reason=reason, cause="retention", scope=scope)
