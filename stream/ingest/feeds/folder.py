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
from stream.workbench import Arrival
from workers.analysis.jobs import Rejection
from workers.media.litter import is_hidden

PARTIAL = (".part", ".partial", ".filepart", ".crdownload", ".download", ".opdownload", ".tmp", ".temp", "~")
VOLUME_LITTER = {"lost+found", "System Volume Information", "$RECYCLE.BIN", "@eaDir", "#recycle", "#snapshot"}
SLOWEST_BYTES_PER_S = 2**20
EMPTY_PATIENCE = 6
"""Scanners and browsers make an empty file long before they fill it, so it settles this much longer."""


@dataclass(frozen=True, slots=True)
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
            new, gone = self._look(marks, faults)
            # A large folder is looked at less often, so that looking takes little of the time.
            rest_s = self._feed.settings.every_s or max(2, 20 * (time.monotonic() - began))
            for name in self._whole(new):
                yield from self._take(name, new[name], faults)
            if faults:
                raise FeedError(faults[0], rest_s)
            yield Haul(marks=dict.fromkeys(gone), rest_s=rest_s)

    def _look(self, marks: Marks, faults: list[str]) -> tuple[dict[str, _Sighting], set[str]]:
        """The files that are new or changed, and the marks of those that have gone."""
        new, present = {}, set()
        for name in self._names(faults):
            try:
                file = self._sight(name)
            except FileNotFoundError:
                continue
            except OSError as error:
                faults.append(_named(self._root / name, error))
                continue
            present.add(file.mark)
            known = marks.get(file.mark)
            if known != file.version and known != self._as_read(name, file):
                new[name] = file
        # A share that is not mounted looks empty, and its files should not all be read again.
        return new, marks.keys() - present if present else set()

    def _names(self, faults: list[str]) -> Iterator[str]:
        """Paths below the root, as plain text, which costs a fraction of a `Path`."""
        home = self._feed.bench.settings.home
        own = (home, self._feed.bench.settings.media or home)
        for folder, folders, names in os.walk(
            self._root, onerror=lambda error: faults.append(_named(error.filename, error))
        ):
            folders[:] = sorted(name for name in filter(_is_meant, folders) if Path(folder, name) not in own)
            start = "".join(f"{part}/" for part in Path(folder).relative_to(self._root).parts)
            yield from (start + name for name in sorted(filter(_is_meant, names)))

    def _sight(self, name: str) -> _Sighting:
        state = os.lstat(f"{self._root}/{name}")
        version = f"{state.st_size} {state.st_mtime_ns}"
        return _Sighting(self._feed.mark(name), version, state.st_size, state.st_ctime_ns)

    def _as_read(self, name: str, file: _Sighting) -> str:
        """Its mark's value, such that a mended pattern gives the files that it rejected another chance."""
        try:
            self._origin(self._root / name)
        except UnreadableError:
            return f"misfit {file.version}"
        return file.version

    def _whole(self, new: dict[str, _Sighting]) -> list[str]:
        now = time.monotonic()
        self._unchanged_since = {file: self._unchanged_since.get(file, now) for file in new.values()}
        settled = [name for name, file in new.items() if self._has_settled(file)]
        written = _open_for_writing() if settled else set()
        return [name for name in settled if os.path.realpath(self._root / name) not in written]

    def _has_settled(self, file: _Sighting) -> bool:
        patience_s = self._feed.settings.settle_s * (1 if file.size else EMPTY_PATIENCE)
        return time.monotonic() - self._unchanged_since[file] >= patience_s

    def _take(self, name: str, file: _Sighting, faults: list[str]) -> Iterator[Haul]:
        path = self._root / name
        if file.size <= MAX_FILE_BYTES and (why := lack_of_room(self._feed.bench.settings, file.size)):
            faults.append(f"{path} does not fit: {why}")
            return
        yield Haul(heard=not faults, busy_s=file.size / SLOWEST_BYTES_PER_S)
        try:
            if self._sight(name) != file:
                return
            for batch in in_batches(self._arrivals(path, file)):
                yield Haul(batch, heard=not faults)
        except FileNotFoundError:
            return
        except OSError as error:  # The file stays unread, and holds up no other.
            faults.append(_named(path, error))
            return
        yield Haul(marks={file.mark: self._as_read(name, file)}, heard=not faults)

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
    """A settings file may hold passwords."""
    return not (is_hidden(name) or name in VOLUME_LITTER or name.lower().endswith((*PARTIAL, ".toml")))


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
