"""The one way to a source's bytes."""

import io
from typing import BinaryIO

from schemas.errors import UnreadableError
from schemas.limits import MAX_FILE_BYTES
from workers.media import Source


def open_source(source: Source) -> BinaryIO:
    """Open for reading, unless there is nothing to read or too much."""
    if isinstance(source, bytes):
        _check_size(len(source))
        return io.BytesIO(source)
    try:
        if source.exists() and not source.is_file():
            raise UnreadableError("not a regular file; save it as a file first")
        _check_size(source.stat().st_size)
        return source.open("rb")
    except OSError as error:
        raise UnreadableError(f"the file cannot be opened: {error.strerror}") from error


def read_head(source: Source) -> bytes:
    """The first bytes, enough to tell one format from another."""
    with open_source(source) as file:
        return file.read(4096)


def _check_size(size: int) -> None:
    if size == 0:
        raise UnreadableError("the file is empty; copy or download it again")
    if size > MAX_FILE_BYTES:
        raise UnreadableError(f"the file is larger than {MAX_FILE_BYTES // 2**30} GiB; split it")
