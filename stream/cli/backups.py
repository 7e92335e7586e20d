"""`backup` and `restore`."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from stream.cli.arguments import writable
from stream.cli.verifying import verify_record
from stream.wording import count_of


def backup(file: Annotated[Path, Argument(help="The zip to write.")]) -> None:
    """Copy the embedded home into one file: record, media, models and keys. The system may run meanwhile."""
    from schemas.settings import load_settings
    from stream.audit.backup import back_up

    back_up(load_settings(), writable(file))
    print(f"Wrote {file} ({file.stat().st_size / 1e6:,.1f} MB). It holds the home's keys: keep it private.")


def restore(file: Annotated[Path, Argument(help="A zip that `backup` wrote.")]) -> None:
    """Fill an empty home from a backup, and verify it."""
    from schemas.settings import load_settings
    from stream.audit.backup import restore, resume
    from stream.audit.verification import Verification
    from stream.system import open_archive

    restore(settings := load_settings(), file)
    with open_archive(settings) as archive:
        print(f"Restored {settings.home}. {count_of(resume(archive), 'pending item')} went back to Kafka.")
        verify_record(Verification(archive))
