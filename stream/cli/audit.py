"""`verify`, `checkpoint`, `export`, `erase`, `hold`, `connection`, `backup` and `restore`."""

import getpass
import re
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal
from uuid import UUID

from typer import Argument, Exit, Option, Typer

from schemas.errors import UsageError

if TYPE_CHECKING:
    from stream.audit.checkpoints import Checkpoint
    from stream.audit.verification import Verification

commands = Typer()

FAILED = 1
MOST_FAULTS = 1_000

Items = Annotated[list[UUID] | None, Argument(metavar="[ITEM]...", help="Ids from audit.items.")]
Reason = Annotated[
    str | None, Option(metavar="TEXT", help="A case number, say. It is kept for ever: name no person in it.")
]


@commands.command(rich_help_panel="Audit")
def verify(
    file: Annotated[Path | None, Argument(help="An evidence bundle. Unset, the whole record.")] = None,
    checkpoint: Annotated[
        list[Path] | None, Option(metavar="FILE", help="An earlier checkpoint of this log. Repeatable.")
    ] = None,
    signer: Annotated[str | None, Option(metavar="FINGERPRINT", help="Require this signer.")] = None,
    skip_media: Annotated[bool, Option("--skip-media", help="Do not read the media store.")] = False,
) -> None:
    """Check that the record, or an evidence bundle, is unchanged. Exit status 1 if it is not."""
    signer = signer if signer is None else _fingerprint(signer)
    if file:
        if checkpoint or skip_media:
            raise UsageError("--checkpoint and --skip-media are for the whole record; leave out the file")
        _verify_bundle(file, signer)
        return

    from schemas.settings import load_settings
    from stream.audit.checkpoints import read_checkpoint
    from stream.audit.verification import Verification
    from stream.system import open_archive

    settings, earlier = load_settings(), [read_checkpoint(path) for path in checkpoint or ()]
    if not (settings.database_url or (settings.home / "postgres").is_dir()):
        raise UsageError(f"{settings.home} holds no record; set MEDIAWATCH_HOME, or name a bundle")
    with open_archive(settings) as archive:
        _verify_record(Verification(archive, earlier, signer, media=not skip_media))


@commands.command(rich_help_panel="Audit")
def checkpoint(
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Unset, print it.")] = None,
    new_key: Annotated[bool, Option("--new-key", help="Go on with a new key, after losing the old.")] = False,
) -> None:
    """Give the log's latest signed checkpoint, to keep on another machine."""
    from schemas.settings import load_settings
    from stream.audit.log import latest_checkpoint
    from stream.audit.sealing import adopt_new_key, seal
    from stream.store.durable import overwrite
    from stream.system import open_archive

    with open_archive(load_settings()) as archive:
        if new_key:
            adopt_new_key(archive)
        seal(archive)
        with archive.database.connection() as transaction:
            latest = latest_checkpoint(transaction)
    if not latest:
        raise UsageError("the log is empty, so there is no checkpoint yet")
    if output:
        overwrite(_writable(output), latest.note.encode())
    else:
        sys.stdout.buffer.write(latest.note.encode())
    print(_signed(latest), file=sys.stderr)


@commands.command(rich_help_panel="Audit")
def export(
    subject: Annotated[str, Argument(metavar="ITEM", help="The id of an item or of an incident.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The zip to write.")],
) -> None:
    """Write an evidence bundle, which `verify FILE` checks on any machine."""
    from schemas.settings import load_settings
    from stream.audit.bundle import write_bundle
    from stream.store.durable import replacing
    from stream.system import open_archive

    wanted = _item_or_incident(subject.strip())
    with replacing(_writable(output)) as file, open_archive(load_settings()) as archive:
        write_bundle(archive, wanted, file)
    _verify_bundle(output, None)


@commands.command(rich_help_panel="Audit")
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
        erased = withdraw(archive, viewer, by=getpass.getuser()) if viewer else patiently(commit)
        shared = sweep_media(archive, wait=True)
    print(f"Erased {_count(len(erased.items), 'item')}.")
    if shared:
        print(f"Kept {_count(len(shared), 'file')} that other items have too:", *shared, sep="\n  ")
    if erased.held:
        print(
            f"Kept {_count(len(erased.held), 'item')} under a hold; see audit.holds:",
            *erased.held,
            sep="\n  ",
        )
        raise Exit(FAILED)


@commands.command(rich_help_panel="Audit")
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
    print(f"{'Released' if release else 'Placed'} {_count(count, 'hold')}.")


@commands.command(rich_help_panel="Audit")
def connection(
    role: Annotated[
        Literal["auditor", "agent"], Option(help="An agent's login may append, and is for agents' machines.")
    ] = "auditor",
    keep_open: Annotated[bool, Option("--keep-open", help="Keep the embedded database running.")] = False,
) -> None:
    """Print a connection string for psql or a BI tool, which reads the `audit` views and nothing else."""
    from schemas.settings import load_settings
    from stream.store.database import database_url, login_url
    from stream.store.querying import auditor_url

    settings = load_settings()
    with suppress(KeyboardInterrupt), (auditor_url if role == "auditor" else database_url)(settings) as url:
        print(url if role == "auditor" else login_url(url, role), flush=True)
        if not (keep_open or settings.database_url):
            print("It answers while `up` or `connection --keep-open` runs.", file=sys.stderr)
        while keep_open:
            time.sleep(3600)


@commands.command(rich_help_panel="Operate")
def backup(file: Annotated[Path, Argument(help="The zip to write.")]) -> None:
    """Copy the embedded home into one file: record, media, models and keys. The system may run meanwhile."""
    from schemas.settings import load_settings
    from stream.audit.backup import back_up

    back_up(load_settings(), _writable(file))
    print(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds the home's keys: keep it private.")


@commands.command(rich_help_panel="Operate")
def restore(file: Annotated[Path, Argument(help="A zip that `backup` wrote.")]) -> None:
    """Fill an empty home from a backup, and verify it."""
    from schemas.settings import load_settings
    from stream.audit.backup import restore, resume
    from stream.audit.verification import Verification
    from stream.system import open_archive

    restore(settings := load_settings(), file)
    with open_archive(settings) as archive:
        print(f"Restored {settings.home}. {_count(resume(archive), 'pending item')} went back to Kafka.")
        _verify_record(Verification(archive))


def _verify_record(verification: "Verification") -> None:
    from stream.cli.printing import progress_bars

    with progress_bars("Verifying") as [show]:
        verification.show = show
        _fail_on(verification.faults())
    entries = verification.checkpoint.size if verification.checkpoint else 0
    files = _count(verification.files, "file") if verification.media else "no files"
    print(f"Verified {entries:,} log entries, {_count(verification.detections, 'detection')} and {files}.")
    if verification.checkpoint:
        print(_signed(verification.checkpoint))
    if verification.waiting:
        print(f"Not checked: {_count(verification.waiting, 'row')} not yet sealed.")


def _verify_bundle(file: Path, signer: str | None) -> None:
    from stream.audit.bundle_check import BundleCheck
    from stream.cli.printing import plain

    check = BundleCheck(file, signer)
    _fail_on(check.faults())
    assert check.manifest
    assert check.checkpoint
    print(plain(f"Verified {file}, the evidence for {check.manifest.subject}."))
    print(_signed(check.checkpoint))
    if not signer:
        print("Anyone can make a key. --signer FINGERPRINT requires the operator's.")


def _fail_on(faults: Iterable[str]) -> None:
    from stream.cli.printing import plain

    count = 0
    for count, fault in enumerate(faults, 1):
        if count <= MOST_FAULTS:
            print(plain(fault))
    if count:
        more = f", of which the first {MOST_FAULTS:,} are above" * (count > MOST_FAULTS)
        print(f"FAILED: {_count(count, 'fault')}{more}.")
        raise Exit(FAILED)


def _signed(checkpoint: "Checkpoint") -> str:
    return f"Signed at {checkpoint.signed_at:%F %T %Z} by the key with fingerprint {checkpoint.signer}"


def _fingerprint(typed: str) -> str:
    digits = re.sub(r"[\s:]", "", typed).lower()
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise UsageError("--signer takes the 64 hexadecimal digits that `mediawatch checkpoint` shows")
    return digits


def _item_or_incident(typed: str) -> UUID | int:
    for kind in (UUID, int):
        with suppress(ValueError):
            return kind(typed)
    raise UsageError(f"{typed} is no id from audit.items or audit.incidents")


def _writable(path: Path) -> Path:
    if path.is_dir() or not path.parent.is_dir():
        raise UsageError(f"{path}: name a file in a folder that exists")
    return path


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
