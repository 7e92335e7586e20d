"""A server on loopback that takes webhooks, as a user's would."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook

SECRET = "whsec_" + "dGVzdHM=".rjust(44, "A")


@dataclass
class Inbox:
    url: str = ""
    refusals: int = 0
    """How many more requests it answers with 503."""
    answering: threading.Event = field(default_factory=threading.Event)
    requests: list = field(default_factory=list)

    @property
    def alerts(self):
        """The bodies of those that it took. A wrong signature raises."""
        return [Webhook(SECRET).verify(body, headers) for headers, body, taken in self.requests if taken]

    @property
    def bodies(self):
        return [json.loads(body) for _, body, _ in self.requests]


@contextmanager
def receiving(refusals=0, hanging=False):
    inbox = Inbox(refusals=refusals)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            if len(body) < int(self.headers["content-length"]):  # Its sender was killed.
                return
            inbox.answering.wait()
            inbox.refusals -= 1
            inbox.requests.append((dict(self.headers), body, inbox.refusals < 0))
            self.send_response(200 if inbox.refusals < 0 else 503)
            self.end_headers()

        def log_message(self, *_):
            pass

    if not hanging:
        inbox.answering.set()
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        inbox.url = f"http://127.0.0.1:{server.server_port}/hook"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield inbox
        finally:
            inbox.answering.set()
            server.shutdown()
