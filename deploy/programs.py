"""The programs that mediawatch runs, installed into the user's cache on first use from the lists in pins/."""

import hashlib
import os
import platform
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from deploy.locks import open_lock
from schemas.cache import cache_folder
from schemas.errors import ServiceError

PINS = Path(__file__).with_name("pins")


@dataclass(frozen=True)
class KafkaPrograms:
    java: Path
    jars: Path


def program(name: Literal["ffmpeg", "ffprobe", "pg_dump", "pg_restore", "psql"]) -> Path:
    prefix = _install("ffmpeg", _add_packages) if name in ("ffmpeg", "ffprobe") else install_postgres()
    return prefix / "bin" / name


def install_postgres() -> Path:
    """The prefix that holds PostgreSQL and pgvector."""
    return _install("postgres", _add_postgres)


def install_java() -> Path:
    """The prefix that holds Java and Maven."""
    return _install("java", _add_packages)


def install_seaweedfs() -> Path:
    """The program of the S3 server that tests use."""
    return _install("seaweedfs", _add_packages) / "bin/weed"


def install_kafka() -> KafkaPrograms:
    return KafkaPrograms(install_java() / "lib/jvm/bin/java", _install("kafka", _add_jars))


def _install(name: str, fill: Callable[[dict[str, str], Path], None]) -> Path:
    """A folder counts once it has a receipt with its own path: a moved program looks in its old place."""
    listing = (PINS / f"{name}.sha256").read_text("utf-8")
    version = hashlib.sha256(listing.encode()).hexdigest()[:12]
    folder = cache_folder().resolve() / "programs" / f"{name}-{version}"
    receipt = folder / "installed"

    def installed() -> bool:
        return receipt.exists() and receipt.read_bytes() == os.fsencode(folder)

    try:
        if installed():
            return folder
        if platform.machine() != "x86_64":
            raise ServiceError(f"it is pinned for x86-64 only, and this machine is {platform.machine()}")
        folder.parent.mkdir(parents=True, exist_ok=True)
        print(f"Installing {name} into {folder} (first use only)", file=sys.stderr)
        with open_lock(folder.with_suffix(".lock")) as lock:
            lock.take()
            if not installed():
                shutil.rmtree(folder, ignore_errors=True)
                fill({path: sha256 for sha256, path in map(str.split, listing.splitlines())}, folder)
                receipt.write_bytes(os.fsencode(folder))
    except (OSError, ServiceError) as error:
        raise ServiceError(f"could not install {name} into {folder}: {error}") from error
    return folder


def _add_packages(pins: dict[str, str], folder: Path) -> None:
    from deploy.conda import install_packages

    install_packages(pins, folder, folder.with_name("packages"))


def _add_postgres(pins: dict[str, str], folder: Path) -> None:
    _add_packages(pins, folder)
    # As on managed servers, a database's owner may add pgvector without being a superuser.
    control = folder / "share/extension/vector.control"
    settings = control.read_text("utf-8")
    control.unlink()  # it is a hard link to the download
    control.write_text(f"{settings}\ntrusted = true\n", "utf-8")


def _add_jars(pins: dict[str, str], folder: Path) -> None:
    from deploy.maven import fetch_jars

    fetch_jars(pins, install_java(), folder, folder.with_name("maven"))
