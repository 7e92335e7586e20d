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
    with archive.database.connection() as transaction:
        transaction.execute(SQL["drop_ended_reservations"])
    shared: list[str] = []
    last, passing = "", SQL["await_backup" if wait else "try_pass_backup"]
    while True:
        with archive.database.connection() as transaction:
            if transaction.execute(passing).fetchone() == (False,):
                return shared
            if not (doomed := [sha256 for sha256, _ in transaction.execute(SQL["take"], [last])]):
                return shared
            for sha256, stays in transaction.execute(SQL["settle"], [doomed]):
                if stays:
                    shared.append(sha256)
                else:
                    archive.media.remove(Stored(sha256=sha256))
        last = doomed[-1]


def turn_away(archive: Archive, items: Sequence[Item]) -> set[UUID]:
    """Those of these arrivals that were erased. Files that came back with them are deleted again.

    All arrivals pass here before they are accepted.
    """
    with archive.database.connection() as transaction:
        archive.reservations.assign(transaction, items)
        tombstones = transaction.execute(SQL["tombstones"], [[item.id for item in items]]).fetchall()
        gone = {item for item, _ in tombstones}
        # The other arrivals are not on record yet, and those that only name a file have no reservation.
        files = _files(i for i in items if i.id in gone) - _files(i for i in items if i.id not in gone)
        if files:
            transaction.execute(SQL["doom"], [sorted(files)])
    if files:
        sweep_media(archive)
    return {item for item, scope in tombstones if scope == "all"}


def _files(items: Iterable[Item]) -> set[str]:
    return {media.sha256 for item in items if item.message for media in media_of(item.message)}
