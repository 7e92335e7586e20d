"""Delete the files of erased items."""

from collections.abc import Iterable, Sequence
from uuid import UUID

from schemas.messages import Stored, media_of
from stream.items import Item
from stream.store.archive import Archive
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def sweep_media(archive: Archive, wait: bool = False) -> list[str]:
    """Returns the digests of the files that stay because another item has them too.

    A backup pauses sweeping, and sweeps when it ends.
    """
    shared: list[str] = []
    while True:
        with archive.database.connection() as transaction:
            paused = transaction.execute(SQL["await_backup" if wait else "try_pass_backup"]).fetchone() == (
                False,
            )
            doomed = [] if paused else transaction.execute(SQL["take"]).fetchall()
            if not doomed:
                return shared
            for sha256, needed in doomed:
                if needed:
                    shared.append(sha256)
                else:
                    archive.media.remove(Stored(sha256=sha256))


def turn_away(archive: Archive, items: Sequence[Item]) -> set[UUID]:
    """Those of these arrivals that were erased. Files that came back with them are deleted again."""
    with archive.database.connection() as transaction:
        tombstones = transaction.execute(SQL["tombstones"], [[item.id for item in items]]).fetchall()
        gone = {item for item, _ in tombstones}
        # The other arrivals are not on record yet, so the sweep would not know that they need a file.
        files = _files(i for i in items if i.id in gone) - _files(i for i in items if i.id not in gone)
        if files:
            transaction.execute(SQL["doom"], [sorted(files)])
    if files:
        sweep_media(archive)
    return {item for item, scope in tombstones if scope == "all"}


def _files(items: Iterable[Item]) -> set[str]:
    return {media.sha256 for item in items if item.message for media in media_of(item.message)}
