"""A relay on loopback in front of Postgres, which can hold back a chosen COMMIT."""

import re
import socket
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from queue import SimpleQueue
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Event, Thread

from deploy.service import HOST

PATIENCE_SECONDS = 600
WRITE = re.compile(rb"(INSERT|UPDATE)(?: 0)? [1-9]\d*\0")
SEAL = b"SEAL"
SEALING = re.compile(rb"T.{4}\x00\x02entry\0.{18}key\0", re.DOTALL)
"""The two columns with which Postgres hands over the rows to seal."""


@dataclass
class Link:
    """One connection."""

    client: socket.socket
    server: socket.socket
    port: int
    name: str = ""
    writes: set = field(default_factory=set)
    """The verbs that have changed rows since the last COMMIT."""

    def cut(self, *ends):
        for end in ends or (self.client, self.server):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)


@dataclass
class Trap:
    name: str
    verb: bytes
    caught: SimpleQueue = field(default_factory=SimpleQueue)
    released: Event = field(default_factory=Event)

    def fits(self, link):
        # Every process also seals the log.
        writes = {SEAL} & link.writes or link.writes
        return link.name.startswith(f"mediawatch {self.name}") and self.verb in writes


class Wire(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 100

    def __init__(self, postgres_port):
        super().__init__((HOST, 0), BaseRequestHandler)
        self._postgres, self._traps = (HOST, postgres_port), []
        Thread(target=self.serve_forever, daemon=True).start()

    @contextmanager
    def holding_commit(self, name, verb=b"INSERT"):
        """The next link of this name to commit such a write. Its COMMIT goes on when the block ends."""
        self._traps.append(trap := Trap(name, verb))
        try:
            yield trap.caught.get(timeout=PATIENCE_SECONDS)
        finally:
            trap.released.set()

    def close(self):
        self.shutdown()
        self.server_close()

    def finish_request(self, request, client_address):
        with suppress(OSError), socket.create_connection(self._postgres) as server:
            link = Link(request, server, client_address[1])
            Thread(target=_pump, args=(link, server, request, _note_writes), daemon=True).start()
            _pump(link, request, server, self._watch_requests)

    def _watch_requests(self, link, chunk):
        if not link.name and (named := re.search(rb"application_name\0(.*?)\0", chunk)):
            link.name = named[1].decode()
        if b"COMMIT\0" in chunk:
            for trap in [trap for trap in self._traps if trap.fits(link)]:
                with suppress(ValueError):  # Another link has sprung it.
                    self._traps.remove(trap)
                    trap.caught.put(link)
                    trap.released.wait()
            link.writes.clear()


def _note_writes(link, chunk):
    link.writes.update(WRITE.findall(chunk), [SEAL] if SEALING.search(chunk) else [])


def _pump(link, source, target, watch):
    with suppress(OSError):
        target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while chunk := source.recv(2**18):
            watch(link, chunk)
            target.sendall(chunk)
    link.cut()
