"""How to reach Kafka, embedded or outside."""

import ssl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from kafka.errors import KafkaTimeoutError
from kafka.net.compat import KafkaNetClient

from deploy import embedded
from schemas.settings import Settings


@dataclass(frozen=True)
class Access:
    servers: tuple[str, ...]
    mechanism: str
    username: str | None
    password: str = field(repr=False)
    tls: ssl.SSLContext | None = None

    def client_options(self) -> dict[str, object]:
        """For any client of kafka-python."""
        transport = "SSL" if self.tls else "PLAINTEXT"
        return {
            "bootstrap_servers": list(self.servers),
            "security_protocol": f"SASL_{transport}" if self.username else transport,
            "ssl_context": self.tls,
            "sasl_mechanism": self.mechanism if self.username else None,
            "sasl_plain_username": self.username,
            "sasl_plain_password": self.password,
            "bootstrap_timeout_ms": 7_500,
            "reconnect_backoff_max_ms": 2_000,
        }

    def connect(self, client: Callable[..., Any], **options: object) -> Any:
        """A client of kafka-python. It waits for one server, picked at random, so each gets a turn too."""
        options = self.client_options() | options
        *first, last = [list(self.servers), *self.servers]
        for servers in first:
            with suppress(KafkaTimeoutError):
                return _started(client, options | {"bootstrap_servers": servers})
        return _started(client, options | {"bootstrap_servers": last})


def _started(client: Callable[..., Any], options: dict[str, object]) -> Any:
    """One that fails to start would keep its thread and sockets for ever."""
    with ExitStack() as undo:
        started = client(
            **options, kafka_client=lambda **config: undo.enter_context(closing(KafkaNetClient(**config)))
        )
        undo.pop_all()
    return started


@contextmanager
def open_broker(settings: Settings) -> Iterator[Access]:
    if settings.kafka is None:
        with embedded.kafka(settings.home) as broker:
            yield Access((broker.address,), broker.mechanism, broker.username, broker.password)
        return
    implied = bool(settings.kafka_username or settings.kafka_ca_file)
    wants_tls = implied if settings.kafka_tls is None else settings.kafka_tls
    yield Access(
        tuple(server.strip() for server in settings.kafka.split(",")),
        settings.kafka_mechanism,
        settings.kafka_username,
        settings.kafka_password.get_secret_value(),
        ssl.create_default_context(cafile=settings.kafka_ca_file) if wants_tls else None,
    )
