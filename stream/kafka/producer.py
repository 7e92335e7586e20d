"""Send messages, and know that they arrived."""

from collections.abc import Iterable

from kafka import KafkaProducer

from schemas.limits import MAX_MESSAGE_BYTES
from stream.kafka.broker import Access

PATIENCE_MS = 30_000


class Producer:
    def __init__(self, access: Access, prefix: str) -> None:
        self._prefix = prefix
        self._client = access.connect(
            KafkaProducer,
            linger_ms=2,
            batch_size=2**18,
            max_request_size=MAX_MESSAGE_BYTES,
            max_block_ms=PATIENCE_MS,
            delivery_timeout_ms=PATIENCE_MS,
            request_timeout_ms=PATIENCE_MS // 2,
            allow_auto_create_topics=False,
            metrics_enabled=False,
        )

    def send(self, messages: Iterable[tuple[str, str, str]]) -> None:
        """Send each (topic, key, value). Returns once all replicas hold them, or raises KafkaError."""
        receipts = [
            self._client.send(f"{self._prefix}.{topic}", key=key.encode(), value=value.encode())
            for topic, key, value in messages
        ]
        for receipt in receipts:
            receipt.get()

    def close(self) -> None:
        self._client.close(timeout=1)
