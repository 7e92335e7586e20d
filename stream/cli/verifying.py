"""`verify`, `checkpoint` and `export`."""

import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from schemas.errors import UsageError
from stream.cli.arguments import Subject, item_or_incident, writable
from stream.wording import count_of

if TYPE_CHECKING:
    from stream.audit.checkpoints import Checkpoint
    from stream.audit.verification import Verification

FAILED = 1
MOST_FAULTS = 1_000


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
        verify_record(Verification(archive, earlier, signer, media=not skip_media))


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
        overwrite(writable(output), latest.note.encode())
    else:
        sys.stdout.buffer.write(latest.note.encode())
    print(_signed(latest), file=sys.stderr)


def export(
    subject: Subject,
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="The zip to write.")],
) -> None:
    """Write an evidence bundle, which `verify FILE` checks on any machine."""
    from schemas.settings import load_settings
    from stream.audit.bundle import write_bundle
    from stream.store.durable import replacing
    from stream.system import open_archive

    wanted = item_or_incident(subject)
    with replacing(writable(output)) as file, open_archive(load_settings()) as archive:
        write_bundle(archive, wanted, file)
    _verify_bundle(output, None)


def verify_record(verification: "Verification") -> None:
    from stream.cli.printing import progress_bars

    with progress_bars("Verifying") as [show]:
        verification.show = show
        _fail_on(verification.faults())
    entries = verification.checkpoint.size if verification.checkpoint else 0
    files = count_of(verification.files, "file") if verification.media else "no files"
    print(f"Verified {entries:,} log entries, {count_of(verification.detections, 'detection')} and {files}.")
    if verification.checkpoint:
        print(_signed(verification.checkpoint))
    if verification.waiting:
        print(f"Not checked: {count_of(verification.waiting, 'row')} not yet sealed.")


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
        print(f"FAILED: {count_of(count, 'fault')}{more}.")
        raise Exit(FAILED)


def _signed(checkpoint: "Checkpoint") -> str:
    return f"Signed at {checkpoint.signed_at:%F %T %Z} by the key with fingerprint {checkpoint.signer}"


def _fingerprint(typed: str) -> str:
    digits = re.sub(r"[\s:]", "", typed).lower()
    if not re.fullmatch("[0-9a-f]{64}", digits):
        raise UsageError("--signer takes the 64 hexadecimal digits that `mediawatch checkpoint` shows")
    return digits
