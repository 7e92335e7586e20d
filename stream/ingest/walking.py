"""Find the files that a user means."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from schemas.errors import UsageError
from workers.media.litter import is_hidden


def files_under(paths: Sequence[str]) -> list[str]:
    """The files named, spelt as given, and those in the folders named, in order and without hidden ones."""
    try:
        files = [file for path in paths for file in _walk(path, frozenset())]
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}") from None
    if not files:
        raise UsageError(f"there are no files in {', '.join(paths)}")
    return files


def _walk(spelling: str, parents: frozenset[Path]) -> Iterator[str]:
    path = Path(spelling)
    if not parents:
        path.stat()  # A missing file is a wrong call. A broken link in a folder is a rejected item.
    if not path.is_dir():
        yield spelling
    elif (real := path.resolve()) not in parents:
        for name in sorted(entry.name for entry in path.iterdir() if not is_hidden(entry.name)):
            yield from _walk(f"{spelling.rstrip('/')}/{name}", parents | {real})
