"""The process that keeps one server running for as long as it has clients, however they end."""

import logging
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from logging.handlers import RotatingFileHandler
from pathlib import Path
from subprocess import TimeoutExpired
from threading import Event, Thread

from deploy.kafka_server import KAFKA
from deploy.locks import Lock, open_lock
from deploy.postgres_server import POSTGRES
from deploy.service import Service, ServiceFolder
from schemas.errors import ServiceError

SERVICES = {service.name: service for service in (POSTGRES, KAFKA)}
STOP_SECONDS = 30
_POLL_SECONDS = 0.2
_SILENT_RETRIES = 1  # another program may have taken the port just before the server did

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Keeper:
    service: Service
    folder: ServiceFolder
    clients: Lock

    def keep(self) -> None:
        failures = 0
        with open_lock(self.folder.failure) as failure:
            while not self._deserted_within(min(2**failures - 1, 30) / 2):
                try:
                    self._serve(failure)
                    failures = 0
                except (ServiceError, OSError) as error:
                    log.error("keeper: %s", error)
                    failures += 1
                    if failures > _SILENT_RETRIES:
                        with suppress(OSError):
                            self.folder.failure.write_text(str(error), encoding="utf-8")
                        failure.take()

    def _serve(self, failure: Lock) -> None:
        """Run the server once, until it dies or is deserted. Raises if it died before it was ready."""
        with open_lock(self.folder.server) as alone, open_lock(self.folder.ready) as ready:
            while not alone.try_take():  # processes of a killed server are still ending
                if self._deserted_within(_POLL_SECONDS):
                    return
            access = self.folder.renew_access(self.service.port_count)
            command = self.service.prepare(self.folder.path, access, alone.descriptor)
            server = command.start(alone.descriptor)
            started, last_lines = Event(), deque[str](maxlen=200)
            relay = Thread(target=self._relay, args=(server.stdout, started, last_lines), daemon=True)
            relay.start()
            try:
                while server.poll() is None:
                    if started.is_set():
                        failure.release()
                        ready.take()
                    if self._deserted_within(_POLL_SECONDS):
                        return
            finally:
                ready.release()
                server.send_signal(self.service.stop_signal if started.is_set() else command.abort_signal)
                with suppress(TimeoutExpired):
                    server.wait(STOP_SECONDS)
                server.kill()
                log.info("keeper: %s ended with status %d", self.service.name, server.wait())
                relay.join(1)
            if not started.is_set():
                raise ServiceError(" ".join(last_lines)[-600:] or f"it ended with status {server.returncode}")

    def _relay(self, output: Iterable[str], started: Event, last_lines: deque[str]) -> None:
        for line in output:
            log.info(line.rstrip())
            if self.service.ready_line in line:
                started.set()
            if not line.startswith("\t"):  # a stack trace would crowd out the cause
                last_lines.append(line.strip())

    def _deserted_within(self, seconds: float) -> bool:
        """Once true, the keeper has the clients' lock: newcomers wait for its end, then start another."""
        deadline = time.monotonic() + seconds
        while not self.clients.try_take():
            if time.monotonic() >= deadline:
                return False
            time.sleep(_POLL_SECONDS)
        return True


def main(name: str, path: str) -> None:
    os.umask(0o077)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    folder = ServiceFolder(Path(path))
    with open_lock(folder.clients) as clients, open_lock(folder.keeper) as only_keeper:
        if only_keeper.try_take():
            handler = RotatingFileHandler(folder.log, maxBytes=10 * 2**20, backupCount=1, encoding="utf-8")
            logging.basicConfig(level=logging.INFO, format="%(message)s", handlers=[handler])
            Keeper(SERVICES[name], folder, clients).keep()


if __name__ == "__main__":
    main(*sys.argv[1:])
