"""Media, kept by its SHA-256."""

import hashlib
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Protocol, cast
from uuid import UUID

from schemas.errors import ServiceError, UnreadableError
from schemas.messages import Stored
from stream.store.durable import draft_in, publish, read_or_create

MARKER = "store-id"
NOT_STORED = "its file is not in the media store; send the file with `mediawatch send`"


class Shelf(Protocol):
    def put(self, path: Path) -> Stored:
        """Take a file in. On return it can be read back by its digest."""
        ...

    def path(self, media: Stored) -> Path:
        """Raises UnreadableError if the file is not there, and ServiceError if the whole shelf is away."""
        ...


class MediaStore:
    """A folder that all senders and agents share. A file is on disk before its digest is given out."""

    def __init__(self, folder: Path, store_id: UUID) -> None:
        self._folder = folder
        self._store_id = store_id

    @staticmethod
    def claim(folder: Path, store_id: UUID) -> UUID:
        """Mark a folder as a store, and return the id that it bears."""
        return UUID(read_or_create(folder / MARKER, str(store_id).encode()).decode())

    def put(self, path: Path) -> Stored:
        with path.open("rb") as file:
            return self.copy(file)

    def copy(self, file: IO[bytes]) -> Stored:
        self.check_present()
        digest = hashlib.sha256()
        with draft_in(self._folder) as draft:
            while block := file.read(2**20):
                digest.update(block)
                draft.write(block)
            media = Stored(sha256=digest.hexdigest())
            publish(draft, self._place(media))
        return media

    def path(self, media: Stored) -> Path:
        path = self._place(media)
        if not path.exists():
            self.check_present()
            raise UnreadableError(NOT_STORED)
        return path

    def open(self, media: Stored) -> IO[bytes]:
        """For one pass over the stored bytes. Raises as `path` does."""
        return self.path(media).open("rb")

    def remove(self, media: Stored) -> None:
        self.check_present()
        self._place(media).unlink(missing_ok=True)

    def _place(self, media: Stored) -> Path:
        return self._folder / media.sha256[:2] / media.sha256

    def check_present(self) -> None:
        """An unmounted share looks like an empty store, and must not turn good items into rejections."""
        marker = self._folder / MARKER
        if not marker.exists() or marker.read_text() != str(self._store_id):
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


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return digest_of_stream(file)


def digest_of_stream(file: IO[bytes]) -> str:
    return hashlib.file_digest(cast(BufferedIOBase, file), "sha256").hexdigest()
