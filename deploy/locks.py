"""File locks, the only shared state of the embedded services: none can outlive its holder and go stale."""

import fcntl
import os
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path


class Mode(IntEnum):
    FREE = fcntl.F_UNLCK
    SHARED = fcntl.F_RDLCK
    EXCLUSIVE = fcntl.F_WRLCK


@dataclass(frozen=True)
class Lock:
    """An open file description lock. Unlike with flock, one can ask who holds it without taking it."""

    descriptor: int

    def take(self, mode: Mode = Mode.EXCLUSIVE) -> None:
        self._request(fcntl.F_OFD_SETLKW, mode)

    def try_take(self) -> bool:
        try:
            self._request(fcntl.F_OFD_SETLK, Mode.EXCLUSIVE)
        except BlockingIOError:
            return False
        return True

    def release(self) -> None:
        self._request(fcntl.F_OFD_SETLK, Mode.FREE)

    def others(self) -> Mode:
        """How anyone else holds this file."""
        return self._request(fcntl.F_OFD_GETLK, Mode.EXCLUSIVE)

    def _request(self, command: int, mode: Mode) -> Mode:
        whole_file = struct.pack("hhqqi4x", mode, os.SEEK_SET, 0, 0, 0)
        return Mode(struct.unpack_from("h", fcntl.fcntl(self.descriptor, command, whole_file))[0])


@contextmanager
def open_lock(path: Path) -> Iterator[Lock]:
    """A lock that is not yet taken. Programs that this process starts do not inherit it."""
    descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        yield Lock(descriptor)
    finally:
        os.close(descriptor)
