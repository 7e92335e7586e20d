"""The web console."""

import socket
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from deploy.service import free_ports
from schemas.errors import ServiceError
from schemas.settings import Settings
from stream.store.durable import read_or_create

if TYPE_CHECKING:
    from stream.system import System


def duties(settings: Settings) -> dict[str, Callable[[], None]]:
    return {"console": partial(serve, settings)}


def address(settings: Settings) -> str:
    """Where others reach the console, with no slash at its end."""
    if settings.console.url:
        return settings.console.url.rstrip("/")
    host = socket.gethostname() if settings.console.host in ("0.0.0.0", "::") else settings.console.host
    return f"http://{f'[{host}]' if ':' in host else host}:{_port(settings)}"


def announce(system: "System") -> None:
    """Print the console's address, and the one-time link while there is no admin."""
    from stream.console.accounts import first_link

    with system.database.connection() as transaction:
        link = first_link(transaction)
    base = address(system.settings)
    print(f"The console is at {base}", file=sys.stderr)
    if link:
        print(f"Make the first account with this link, which works once: {base}{link}", file=sys.stderr)


def serve(settings: Settings) -> None:
    import uvicorn

    from stream.console.app import create_app
    from stream.search.index import keep_index
    from stream.system import open_system

    with (
        _listen(settings) as listener,
        open_system(settings, "mediawatch console", unattended=True) as system,
    ):
        threading.Thread(target=keep_index, args=(settings,), daemon=True).start()
        config = uvicorn.Config(
            create_app(system),
            log_config=None,
            access_log=False,  # Addresses hold one-time links and what people search for.
            server_header=False,
            forwarded_allow_ips=list(settings.console.proxies),
            timeout_graceful_shutdown=5,
        )
        uvicorn.Server(config).run([listener])


def _port(settings: Settings) -> int:
    return settings.console.port or int(
        read_or_create(settings.home / "console.port", b"%d" % free_ports(1)[0])
    )


def _listen(settings: Settings) -> socket.socket:
    host, port = settings.console.host, _port(settings)
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    except OSError as error:
        raise ServiceError(
            f"the console cannot listen on {host}:{port} ({error.strerror}); set console.host or console.port"
        ) from None
    # Its connections inherit this. Without it, each answer waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
