"""A watched folder. Its files are read once they are whole, and are never changed or moved."""

import os
import stat
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from pydantic import ValidationError

from schemas.errors import UnreadableError
from schemas.limits import MAX_FILE_BYTES
from schemas.messages import Origin
from schemas.values import explain, storable
from stream.audit.disk import lack_of_room
from stream.ingest.columns import columns_of
from stream.ingest.feeds.names import NamePattern
from stream.ingest.feeds.source import Feed, FeedError, Haul, Marks
from stream.ingest.files import Reading, read_file
from stream.ingest.sending import in_batches
from stream.ingest.walking import is_hidden
from stream.workbench import Arrival
from workers.analysis.jobs import Rejection

PARTIAL = (".part", ".partial", ".filepart", ".crdownload", ".download", ".opdownload", ".tmp", ".temp", "~")
VOLUME_LITTER = {"lost+found", "System Volume Information", "$RECYCLE.BIN", "@eaDir", "#recycle", "#snapshot"}
SLOWEST_BYTES_PER_S = 2**20
EMPTY_PATIENCE = 6
"""Scanners and browsers make an empty file long before they fill it, so it settles this much longer."""


@dataclass(frozen=True)
class _Sighting:
    mark: str
    version: str
    size: int
    changed_ns: int
    """A copy that sets size and date beforehand still moves this."""


class Folder:
    patience_s = 120.0

    def __init__(self, feed: Feed) -> None:
        settings = feed.settings
        assert settings.folder
        self._feed, self._root = feed, settings.folder
        self._pattern = NamePattern(settings.pattern, settings.time_zone) if settings.pattern else None
        self._columns = columns_of(settings)
        self._unchanged_since: dict[_Sighting, float] = {}

    def read(self, marks: Marks) -> Generator[Haul, None, None]:
        while True:
            began, faults = time.monotonic(), list[str]()
            files = dict(self._look(faults))
            look_s = time.monotonic() - began
            for path in self._whole(files, marks):
                yield from self._take(path, files[path], faults)
            if faults:
                raise FeedError(faults[0])
            # A share that is not mounted looks empty, and its files should not all be read again.
            gone = marks.keys() - {file.mark for file in files.values()} if files else ()
            # A large folder is looked at less often, so that looking takes little of the time.
            yield Haul(marks=dict.fromkeys(gone), rest_s=self._feed.settings.every_s or max(2, 50 * look_s))

    def _look(self, faults: list[str]) -> Iterator[tuple[Path, _Sighting]]:
        home = self._feed.bench.settings.home
        own = (home, self._feed.bench.settings.media or home)
        for folder, folders, names in os.walk(
            self._root, onerror=lambda error: faults.append(_named(error.filename, error))
        ):
            folders[:] = sorted(name for name in filter(_is_meant, folders) if Path(folder, name) not in own)
            for path in (Path(folder, name) for name in sorted(filter(_is_meant, names))):
                with suppress(FileNotFoundError):
                    yield path, self._sight(path)

    def _sight(self, path: Path) -> _Sighting:
        state, version = path.lstat(), ""
        with suppress(UnreadableError):
            self._origin(path)
            version = "fits "  # So that a mended pattern gives the files that it rejected another chance.
        mark = self._feed.mark(str(path.relative_to(self._root)))
        return _Sighting(
            mark, f"{version}{state.st_size} {state.st_mtime_ns}", state.st_size, state.st_ctime_ns
        )

    def _whole(self, files: dict[Path, _Sighting], marks: Marks) -> list[Path]:
        now, settle_s = time.monotonic(), self._feed.settings.settle_s
        new = {path: file for path, file in files.items() if marks.get(file.mark) != file.version}
        self._unchanged_since = {file: self._unchanged_since.get(file, now) for file in new.values()}
        settled = [
            path
            for path, file in new.items()
            if now - self._unchanged_since[file] >= settle_s * (1 if file.size else EMPTY_PATIENCE)
        ]
        written = _open_for_writing() if settled else set()
        return [path for path in settled if os.path.realpath(path) not in written]

    def _take(self, path: Path, file: _Sighting, faults: list[str]) -> Iterator[Haul]:
        if file.size <= MAX_FILE_BYTES and (why := lack_of_room(self._feed.bench.settings, file.size)):
            faults.append(f"{path} does not fit: {why}")
            return
        yield Haul(heard=not faults, busy_s=file.size / SLOWEST_BYTES_PER_S)
        try:
            if self._sight(path) != file:
                return
            for batch in in_batches(self._arrivals(path, file)):
                yield Haul(batch, heard=not faults)
        except FileNotFoundError:
            return
        except OSError as error:  # The file stays unread, and holds up no other.
            faults.append(_named(path, error))
            return
        yield Haul(marks={file.mark: file.version}, heard=not faults)

    def _arrivals(self, path: Path, file: _Sighting) -> Iterator[Arrival]:
        bench, kind = self._feed.bench, self._feed.settings.kind
        try:
            if path.is_symlink() and not path.resolve().is_relative_to(self._root.resolve()):
                raise UnreadableError("a link that leads out of the watched folder; copy the file in")
            reading = Reading(self._origin(path), kind, self._columns)
        except UnreadableError as error:
            origin = self._feed.origin.model_copy(update={"source": storable(path.name)})
            item = bench.identifier.unreadable(kind or "scan", origin, f"{file.mark} {file.version}")
            yield Arrival(item, Rejection(str(error)))
        else:
            if path.is_file():
                path.open("rb").close()  # Missing permission is no fault of the file, and may be mended.
            yield from read_file(bench, path, reading)

    def _origin(self, path: Path) -> Origin:
        origin = self._feed.origin
        if not self._pattern:
            return origin
        title, at = self._pattern.read(PurePosixPath(path.relative_to(self._root)))
        try:
            return Origin(**dict(origin) | {"title": title or origin.title, "at": at})
        except ValidationError as error:
            raise UnreadableError(f"its name gives a wrong {explain(error)}") from None


def _is_meant(name: str) -> bool:
    return not (is_hidden(name) or name in VOLUME_LITTER or name.lower().endswith(PARTIAL))


def _named(path: Path | str, error: OSError) -> str:
    return f"{path}: {error.strerror}"


def _open_for_writing() -> set[str]:
    """As far as this user can see, on this machine. It catches a writer that stalls."""
    paths = set()
    for process in filter(str.isdecimal, os.listdir("/proc")):  # noqa: PTH208 - processes come and go
        with suppress(OSError):
            for descriptor in Path("/proc", process, "fd").iterdir():
                with suppress(OSError):
                    if descriptor.lstat().st_mode & stat.S_IWUSR:
                        paths.add(str(descriptor.readlink()))
    return paths
