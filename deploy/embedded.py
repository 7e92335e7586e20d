"""The embedded Kafka and PostgreSQL of a home. Each runs while any process is inside one of these blocks.

Blocks nest, in one process or many. Whoever leaves last waits until the server has stopped.
"""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event, Thread
from typing import Literal

from deploy.kafka_server import MECHANISM
from deploy.keeper import SERVICES
from deploy.locks import Lock, Mode, open_lock
from deploy.postgres_server import database_url
from deploy.service import HOST, USER, Access, ServiceFolder
from schemas.cache import cache_folder
from schemas.errors import ServiceError

Name = Literal["postgres", "kafka"]

START_SECONDS = 300  # recovery after a crash may have much to replay
_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class Broker:
    """How to reach Kafka, with the security protocol SASL_PLAINTEXT."""

    address: str
    mechanism: str
    username: str
    password: str = field(repr=False)


@contextmanager
def postgres(home: Path) -> Iterator[str]:
    """The URL of the database, as its owner: no superuser, but free to add pgvector, roles and databases."""
    with _join(home, "postgres") as client:
        yield database_url(client.wait_until_ready())


@contextmanager
def kafka(home: Path) -> Iterator[Broker]:
    with _join(home, "kafka") as client:
        access = client.wait_until_ready()
        yield Broker(f"{HOST}:{access.ports[0]}", MECHANISM, USER, access.password)


@contextmanager
def start(home: Path, *names: Name) -> Iterator[None]:
    """Let these services start side by side while the caller does something else. They stop together too."""
    with ExitStack() as stack:
        clients = [stack.enter_context(_join(home, name)) for name in names]
        for client in clients:
            stack.callback(client.leave)
        yield


class _Client:
    """A share in one service. Until it leaves, it sees to it that the service has a keeper."""

    def __init__(self, name: Name, folder: ServiceFolder, share: Lock, keeper: Lock) -> None:
        self._name, self._folder, self._share, self._keeper = name, folder, share, keeper
        self._own_keeper: subprocess.Popen[bytes] | None = None
        self._keeper_crashed, self._left = Event(), Event()
        self._watcher = Thread(target=self._watch, daemon=True)
        share.take(Mode.SHARED)  # waits while a keeper is stopping
        self._ensure_keeper()
        self._watcher.start()

    def wait_until_ready(self) -> Access:
        deadline = time.monotonic() + START_SECONDS
        with open_lock(self._folder.ready) as ready, open_lock(self._folder.failure) as failure:
            while ready.others() is Mode.FREE:
                if failure.others() is not Mode.FREE:
                    raise self._error(self._folder.failure.read_text("utf-8") or "its disk is full")
                if self._keeper_crashed.is_set():
                    raise self._error("its keeper crashed")
                if time.monotonic() > deadline:
                    raise self._error(f"it was not ready after {START_SECONDS} s")
                time.sleep(_POLL_SECONDS)
        return self._folder.access()

    def leave(self) -> None:
        self._left.set()
        self._watcher.join()
        self._share.release()  # closing would not do: a forked child may have the descriptor too

    def wait_if_last(self) -> None:
        while self._has_keeper() and self._share.others() is not Mode.SHARED:
            time.sleep(_POLL_SECONDS)
        if self._own_keeper:
            Thread(target=self._own_keeper.wait, daemon=True).start()  # it may serve others for long

    def _watch(self) -> None:
        while not self._left.wait(2):
            with suppress(OSError):  # out of memory or processes, say: try again
                self._ensure_keeper()

    def _has_keeper(self) -> bool:
        own_is_alive = self._own_keeper is not None and self._own_keeper.poll() is None
        return own_is_alive or self._keeper.others() is not Mode.FREE

    def _ensure_keeper(self) -> None:
        """Several clients may start one at once: all but the first end at once."""
        if self._has_keeper():
            return
        if self._own_keeper and self._own_keeper.returncode > 0:
            self._keeper_crashed.set()
        self._folder.log.touch(mode=0o600)
        with self._folder.log.open("ab") as log:
            self._own_keeper = subprocess.Popen(
                [sys.executable, "-P", "-m", "deploy.keeper", self._name, self._folder.path],
                env={**os.environ, "MEDIAWATCH_CACHE": str(cache_folder())},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,  # Ctrl-C must not reach it before its clients have finished
            )

    def _error(self, cause: str) -> ServiceError:
        return ServiceError(f"the embedded {self._name} did not start: {cause} (see {self._folder.log})")


@contextmanager
def _join(home: Path, name: Name) -> Iterator[_Client]:
    SERVICES[name].install()  # here, where the user sees the progress
    folder = ServiceFolder(home.resolve() / name)
    with ExitStack() as stack:
        try:
            _claim(folder.path)
            share = stack.enter_context(open_lock(folder.clients))
            client = _Client(name, folder, share, stack.enter_context(open_lock(folder.keeper)))
        except OSError as error:
            raise ServiceError(f"cannot keep {name} in {home}: {error}; set MEDIAWATCH_HOME") from error
        stack.callback(client.wait_if_last)
        stack.callback(client.leave)
        yield client


def _claim(folder: Path) -> None:
    folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder.mkdir(mode=0o700, exist_ok=True)
    if (owner := folder.stat().st_uid) != os.geteuid():  # root would leave files that the owner cannot open
        raise ServiceError(f"{folder} belongs to user {owner}: run as that user, or chown -R the home")
    folder.chmod(0o700)
