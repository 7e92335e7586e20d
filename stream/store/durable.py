"""Write files that survive a power cut whole or not at all."""

import os
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

DRAFT = ".draft-"


@contextmanager
def draft_in(folder: Path) -> Iterator[IO[bytes]]:
    """A private, hidden file that is removed at the end of the block."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=folder, prefix=DRAFT, delete=False) as draft:
        try:
            yield draft
        finally:
            Path(draft.name).unlink(missing_ok=True)


def publish(draft: IO[bytes], path: Path) -> None:
    """Give a draft its name, unless a file has that name already."""
    if not path.exists():
        draft.flush()
        os.fsync(draft.fileno())
        path.parent.mkdir(exist_ok=True)
        with suppress(FileExistsError):
            os.link(draft.name, path)
    for folder in (path.parent, path.parent.parent):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def read_or_create(path: Path, content: bytes) -> bytes:
    """What the file holds. Of several processes that create it at once, all read the same."""
    if not path.exists():
        with draft_in(path.parent) as draft:
            draft.write(content)
            publish(draft, path)
    return path.read_bytes()


def overwrite(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new."""
    with replacing(path) as draft:
        draft.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes this name only if the block ends well."""
    with draft_in(path.parent) as draft:
        yield draft
        draft.flush()
        os.fsync(draft.fileno())
        Path(draft.name).replace(path)


def remove_older(paths: Iterable[Path], seconds: float) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - seconds:
                path.unlink()
