"""The web application, for tests: in this process, or served on a port of its own."""

import socket
import threading
from contextlib import contextmanager
from uuid import uuid4

import uvicorn
from fastapi.testclient import TestClient

from stream.console import tokens
from stream.console.app import create_app


def token(system, role="admin"):
    with system.database.connection() as transaction:
        return tokens.create(transaction, f"{role}-{uuid4().hex[:8]}", role)


def client(system, role="admin"):
    """A client that sends a token of this role, or none if the role is None. It follows no redirect."""
    headers = {"Authorization": f"Bearer {token(system, role)}"} if role else {}
    return TestClient(create_app(system), headers=headers, follow_redirects=False)


@contextmanager
def serving(system):
    """The address of the application, served by a thread of this process."""
    server = uvicorn.Server(uvicorn.Config(create_app(system), log_config=None, timeout_graceful_shutdown=2))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()
