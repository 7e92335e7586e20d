"""Back up an embedded home into one zip, and restore it. Kafka is left out: the record can send again."""

import os
import shutil
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal
from zipfile import BadZipFile, ZipFile

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from deploy import embedded
from deploy.children import Child
from deploy.programs import program
from schemas.errors import UsageError
from schemas.settings import Settings
from stream.audit.sealing import seal
from stream.audit.sweeping import sweep_media
from stream.ingest.retrying import pending_items, run_again
from stream.store.archive import Archive
from stream.store.durable import DRAFT, replacing
from stream.store.installation import media_folder
from stream.store.queries import queries_beside
from stream.system import open_archive, open_system

SQL = queries_beside(__file__)

DUMP = "database.dump"
_ROOM_FOR_INDEXES = "--maintenance_work_mem=512MB"
_LEFT_OUT = {"postgres", "kafka", "spool", "copies", "media"}


def back_up(settings: Settings, path: Path) -> None:
    """The system may run meanwhile."""
    _require_embedded(settings)
    if not (settings.home / "postgres").is_dir():
        raise UsageError(f"{settings.home} holds no record; set MEDIAWATCH_HOME to the home to back up")
    if path.resolve().is_relative_to(settings.home.resolve()):
        raise UsageError(f"{path} is inside the home; choose a place on another disk")
    with open_archive(settings) as archive, embedded.postgres(settings.home) as url:
        archive.media.check_present()
        seal(archive)
        with (
            replacing(path) as file,
            ZipFile(file, "w", strict_timestamps=False) as backup,
            archive.database.connection() as pause,
            TemporaryDirectory(prefix=DRAFT, dir=path.parent) as scratch,
        ):
            pause.execute(SQL["pause_sweeping"])
            # The dump must be no older than the home's checkpoint, and the media no older than the dump.
            own = (entry for entry in settings.home.iterdir() if entry.name not in _LEFT_OUT)
            _add(backup, chain.from_iterable(map(_files_under, own)), settings.home, "")
            _run("pg_dump", url, "--format=custom", f"--file={Path(scratch, DUMP).absolute()}")
            backup.write(Path(scratch, DUMP), DUMP)
            _add(backup, _files_under(media_folder(settings)), media_folder(settings), "media/")
        sweep_media(archive)


def restore(settings: Settings, path: Path) -> None:
    """Into an empty home, which stays empty if this fails."""
    _require_embedded(settings)
    for folder in (settings.home, media_folder(settings)):
        if any(entry.name != "lost+found" for entry in folder.glob("*")):
            raise UsageError(f"{folder} is not empty; move it away, or set MEDIAWATCH_HOME to a new folder")
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=DRAFT, dir=settings.home) as scratch:
        draft = Path(scratch)
        _unpack(path, draft)
        _load_database(draft)
        for entry in sorted(draft.iterdir(), key=lambda entry: entry.name == "postgres"):
            entry.rename(settings.home / entry.name)
    if media_folder(settings) != settings.home / "media" and (settings.home / "media").exists():
        shutil.copytree(settings.home / "media", media_folder(settings), dirs_exist_ok=True)
        shutil.rmtree(settings.home / "media")
    os.sync()


def resume(archive: Archive) -> int:
    """Finish the work that the backup caught. Returns how many pending items were sent again."""
    sweep_media(archive)
    with archive.database.connection() as transaction:
        pending = pending_items(transaction)
    if not pending:
        return 0
    with open_system(archive.settings) as system:
        return len(run_again(system, pending).attempts)


def _require_embedded(settings: Settings) -> None:
    if settings.database_url:
        raise UsageError("database_url names an outside Postgres; back that up with its own tools")


def _files_under(entry: Path) -> Iterator[Path]:
    paths = chain([entry], entry.rglob("*"))
    return (path for path in paths if path.is_file() and not path.name.startswith(DRAFT))


def _add(backup: ZipFile, paths: Iterator[Path], root: Path, prefix: str) -> None:
    for path in paths:
        backup.write(path, f"{prefix}{path.relative_to(root)}")


def _unpack(path: Path, home: Path) -> None:
    if not path.is_file():
        raise UsageError(f"{path}: there is no such file")
    try:
        with ZipFile(path) as backup:
            backup.getinfo(DUMP)
            for member in backup.infolist():
                Path(backup.extract(member, home)).chmod(0o700 if member.is_dir() else 0o600)
    except (BadZipFile, KeyError, EOFError) as error:
        raise UsageError(f"{path}: is damaged, or was not written by `mediawatch backup` ({error})") from None


def _load_database(home: Path) -> None:
    with embedded.postgres(home) as url:
        lobby = make_conninfo(url, dbname="postgres")
        with psycopg.connect(lobby, autocommit=True) as connection:
            connection.execute(SQL["clear"])
            connection.execute(SQL["add_roles"])
        _run("pg_restore", lobby, "--create", "--exit-on-error", str(home / DUMP))
        with psycopg.connect(url, autocommit=True) as connection:
            connection.execute(SQL["settle"])
    (home / DUMP).unlink()


def _run(name: Literal["pg_dump", "pg_restore"], url: str, *options: str) -> None:
    """The password stays off the command line, which other users can read."""
    address = conninfo_to_dict(url)
    password = str(address.pop("password"))
    arguments: tuple[Path | str, ...] = (program(name), f"--dbname={make_conninfo('', **address)}", *options)
    Child(arguments, Path("/"), {"PGPASSWORD": password, "PGOPTIONS": _ROOM_FOR_INDEXES}).run()
