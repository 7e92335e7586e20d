"""Write files that survive a power cut whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def draft_in(folder: Path) -> Iterator[IO[bytes]]:
    """A private, hidden file that is removed at the end of the block."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=folder, prefix=".draft-") as draft:
        yield draft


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
