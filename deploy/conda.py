"""Install exact conda-forge packages, with no conda on the machine and no solving."""

import asyncio
from pathlib import Path

from rattler import BuildString, Channel, Config, PackageRecord, RepoDataRecord, install
from rattler.exceptions import InstallerError

from schemas.errors import ServiceError

CHANNEL = "conda-forge"


def install_packages(pins: dict[str, str], prefix: Path, downloads: Path) -> None:
    """`pins` maps "subdir/file name" to its SHA-256. Finished downloads are kept for the next try."""
    records = [_record(path, sha256) for path, sha256 in pins.items()]
    config = Config.load_from_default_locations("mediawatch")
    try:
        asyncio.run(install(records, prefix, cache_dir=downloads, config=config, execute_link_scripts=False))
    except InstallerError as error:
        raise ServiceError(str(error).replace("\nCaused by", "")) from error


def _record(path: str, sha256: str) -> RepoDataRecord:
    subdir, file_name = path.split("/")
    name, version, build = file_name.removesuffix(".conda").removesuffix(".tar.bz2").rsplit("-", 2)
    package = PackageRecord(name, version, BuildString(build), 0, subdir, sha256=bytes.fromhex(sha256))
    channel = Channel(CHANNEL).base_url
    return RepoDataRecord(package, file_name, channel + path, channel)
