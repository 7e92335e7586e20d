"""`erase` and `hold`."""

import getpass
from typing import Annotated
from uuid import UUID

from typer import Argument, Exit, Option

from schemas.errors import UsageError
from stream.wording import count_of

SOME_HELD = 1

Items = Annotated[list[UUID] | None, Argument(metavar="[ITEM]...", help="Ids from audit.items.")]
Reason = Annotated[
    str | None, Option(metavar="TEXT", help="A case number, say. It is kept for ever: name no person in it.")
]


def erase(
    items: Items = None,
    author: Annotated[str | None, Option(metavar="NAME", help="Every post by this author.")] = None,
    feed: Annotated[str | None, Option(metavar="NAME", help="With --author, in this feed only.")] = None,
    viewer: Annotated[str | None, Option(metavar="ID", help="All that a panel's viewer gave.")] = None,
    reason: Reason = None,
) -> None:
    """Remove media, text and all that was made of them, for good. Exit status 1 if a hold keeps some."""
    from schemas.settings import load_settings
    from stream.audit.erasure import Erased, erase_items, items_by
    from stream.audit.holds import require_known
    from stream.audit.sweeping import sweep_media
    from stream.outages import patiently
    from stream.panel.withdrawal import withdraw
    from stream.system import open_archive

    if [bool(items), bool(author), bool(viewer)].count(True) != 1 or (feed and not author):
        raise UsageError("name items, or --author (with --feed if you like), or --viewer")

    def commit() -> Erased:
        with archive.database.connection() as transaction:
            require_known(transaction, items or ())
            if chosen := items or items_by(transaction, author or "", feed):
                return erase_items(transaction, chosen, by=getpass.getuser(), reason=reason)
        raise UsageError("no post has that author, or all are erased; audit.items lists the authors")

    with open_archive(load_settings()) as archive:
        erased = withdraw(archive, viewer, getpass.getuser(), reason) if viewer else patiently(commit)
        shared = sweep_media(archive, wait=True)
    print(f"Erased {count_of(len(erased.items), 'item')}.")
    if shared:
        print(f"Kept {count_of(len(shared), 'file')} that other items have too:", *shared, sep="\n  ")
    if erased.held:
        print(
            f"Kept {count_of(len(erased.held), 'item')} under a hold; see audit.holds:",
            *erased.held,
            sep="\n  ",
        )
        raise Exit(SOME_HELD)


def hold(
    items: Items = None,
    feed: Annotated[
        list[str] | None, Option(metavar="NAME", help="A whole feed, with what is to come.")
    ] = None,
    release: Annotated[bool, Option("--release", help="End the holds on them.")] = False,
    reason: Reason = None,
) -> None:
    """Keep items from erasure and retention. audit.holds lists the holds."""
    from schemas.settings import load_settings
    from stream.audit.holds import hold_items, release_items, require_known
    from stream.store.status import feed_counts
    from stream.system import open_archive

    if not (items or feed):
        raise UsageError("name items or --feed; `mediawatch sql 'TABLE holds'` lists the holds")
    with open_archive(load_settings()) as archive, archive.database.connection() as transaction:
        require_known(transaction, items or ())
        feeds = {*archive.settings.feeds, *(counts.feed for counts in feed_counts(transaction))}
        if not release and (unknown := {*(feed or ())} - feeds):
            raise UsageError(f"there is no feed {min(unknown)}; `mediawatch status` lists them")
        change = release_items if release else hold_items
        count = change(transaction, items or (), by=getpass.getuser(), reason=reason, feeds=feed or ())
    if not count:
        raise UsageError("no hold names them; audit.holds lists the holds")
    print(f"{'Released' if release else 'Placed'} {count_of(count, 'hold')}.")
