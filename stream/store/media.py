"""Media, kept by its SHA-256."""

import hashlib
from collections.abc import Callable
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Protocol, cast
from uuid import UUID

from schemas.errors import ServiceError, UnreadableError
from schemas.messages import Stored
from stream.store.durable import DRAFT, draft_in, publish, read_or_create, remove_older

MARKER = "store-id"
NOT_STORED = "its file is not in the media store; send the file with `mediawatch send`"

Reserve = Callable[[Stored], None]
"""A store calls it before it looks whether it has a file already, and the file is not swept after that."""


class Shelf(Protocol):
    def put(self, path: Path) -> Stored:
        """Take a file in. On return it can be read back by its digest."""
        ...

    def path(self, media: Stored) -> Path:
        """Raises UnreadableError if the file is not there, and ServiceError if the whole shelf is away."""
        ...


class SharedShelf(Shelf, Protocol):
    """The media store, which senders and agents share. A file is durable before its digest is given out."""

    _require_room: Callable[[int], None]
    """May refuse a file by its size."""

    def put(self, path: Path) -> Stored:
        self._require_room(path.stat().st_size)
        with path.open("rb") as file:
            return self.copy(file)

    def copy(self, file: IO[bytes]) -> Stored: ...

    def open(self, media: Stored) -> IO[bytes]:
        """For one pass over the stored bytes themselves, never a local copy. Raises as `path` does."""
        ...

    def remove(self, media: Stored) -> None:
        """Safe to repeat."""
        ...

    def check_present(self) -> None:
        """Raises ServiceError if the store is away, or belongs to another database."""
        ...

    def tidy(self) -> None:
        """Remove what killed processes left behind."""
        ...


class MediaStore(SharedShelf):
    """The media store in a folder."""

    def __init__(
        self,
        folder: Path,
        store_id: UUID,
        require_room: Callable[[int], None] = lambda size: None,
        reserve: Reserve = lambda media: None,
    ) -> None:
        self._folder = folder
        self._store_id = store_id
        self._require_room = require_room
        self._reserve = reserve

    @staticmethod
    def claim(folder: Path, store_id: UUID) -> UUID:
        """Mark a folder as a store, and return the id that it bears."""
        return UUID(read_or_create(folder / MARKER, str(store_id).encode()).decode())

    def copy(self, file: IO[bytes]) -> Stored:
        self.check_present()
        with draft_in(self._folder) as draft:
            media = copy_hashing(file, draft)
            self._reserve(media)
            publish(draft, self._place(media))
        return media

    def path(self, media: Stored) -> Path:
        path = self._place(media)
        if not path.exists():
            self.check_present()
            raise UnreadableError(NOT_STORED)
        return path

    def open(self, media: Stored) -> IO[bytes]:
        return self.path(media).open("rb")

    def remove(self, media: Stored) -> None:
        self.check_present()
        self._place(media).unlink(missing_ok=True)

    def tidy(self) -> None:
        remove_older(self._folder.glob(f"{DRAFT}*"), 3600)

    def _place(self, media: Stored) -> Path:
        return self._folder / media.sha256[:2] / media.sha256

    def check_present(self) -> None:
        """An unmounted share looks like an empty store, and must not turn good items into rejections."""
        marker = self._folder / MARKER
        if not marker.exists() or marker.read_text("utf-8") != str(self._store_id):
            raise ServiceError(
                f"{self._folder} is not this database's media store; mount it, or name it in MEDIAWATCH_MEDIA"
            )


class InPlace:
    """Leaves each file where it is, for an analysis that stores nothing."""

    def __init__(self) -> None:
        self._paths: dict[Stored, Path] = {}

    def put(self, path: Path) -> Stored:
        media = Stored(sha256=digest_of(path))
        self._paths[media] = path
        return media

    def path(self, media: Stored) -> Path:
        return self._paths[media]


def copy_hashing(source: IO[bytes], target: IO[bytes]) -> Stored:
    digest = hashlib.sha256()
    while block := source.read(2**20):
        digest.update(block)
        target.write(block)
    return Stored(sha256=digest.hexdigest())


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return digest_of_stream(file)


def digest_of_stream(file: IO[bytes]) -> str:
    return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
