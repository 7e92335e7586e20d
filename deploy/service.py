"""What the keeper needs to know of a server, and the folder in which one lives."""

import json
import os
import random
import secrets
import signal
import socket
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

from deploy.children import Child

HOST = "127.0.0.1"
USER = "mediawatch"
_PORTS = range(15_000, 32_000)  # below those that Linux gives to outgoing connections


@dataclass(frozen=True)
class Access:
    password: str
    ports: tuple[int, ...]


@dataclass(frozen=True)
class Service:
    """`prepare` makes the data if it is missing and returns the server's command.

    It is called only while no server runs, may be killed at any point, and hands the descriptor that it is
    given to each program that it runs.
    """

    name: str
    port_count: int
    install: Callable[[], object]
    prepare: Callable[[Path, Access, int], Child]
    ready_line: str
    stop_signal: signal.Signals


@dataclass(frozen=True)
class ServiceFolder:
    path: Path

    @property
    def log(self) -> Path:
        return self.path / "server.log"

    @property
    def clients(self) -> Path:
        """Shared by all who use the service. The keeper takes it alone to stop."""
        return self.path / "clients.lock"

    @property
    def keeper(self) -> Path:
        return self.path / "keeper.lock"

    @property
    def server(self) -> Path:
        """Inherited by the server and all its children, so it is free only when the last is gone."""
        return self.path / "server.lock"

    @property
    def ready(self) -> Path:
        """Held while the server answers."""
        return self.path / "ready.lock"

    @property
    def failure(self) -> Path:
        """Held while the server will not start. Its text says why."""
        return self.path / "failure.lock"

    def access(self) -> Access:
        saved = json.loads((self.path / "access.json").read_text("utf-8"))
        return Access(saved["password"], tuple(saved["ports"]))

    def renew_access(self, port_count: int) -> Access:
        """Keep the password of last time, and each port that is still free."""
        try:
            last = self.access()
        except (FileNotFoundError, ValueError, KeyError):  # the data does not depend on it
            last = Access(secrets.token_hex(24), free_ports(port_count))
        ports = tuple(port if _is_free(port) else free_ports(1)[0] for port in last.ports)
        access = Access(last.password, ports)
        write_private(self.path / "access.json", json.dumps(asdict(access)))
        return access


def free_ports(count: int) -> tuple[int, ...]:
    ports: set[int] = set()
    while len(ports) < count:
        if _is_free(port := random.SystemRandom().choice(_PORTS)):
            ports.add(port)
    return tuple(ports)


def write_private(path: Path, text: str) -> None:
    """Write all or nothing, for the owner's eyes only."""
    draft = path.with_suffix(".draft")
    with os.fdopen(
        os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8"
    ) as file:
        file.write(text)
        file.flush()
        os.fsync(file)
    publish(draft, path)


def publish(draft: Path, path: Path) -> None:
    """Rename so that a power cut cannot undo it."""
    draft.replace(path)
    parent = os.open(path.parent, os.O_RDONLY)
    os.fsync(parent)
    os.close(parent)


def _is_free(port: int) -> bool:
    try:
        socket.create_server((HOST, port)).close()
    except OSError:
        return False
    return True
