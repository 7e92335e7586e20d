"""Prometheus metrics, read from Postgres and Kafka at each scrape, so that they cover every machine."""

import logging
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import get_args

from fastapi import APIRouter, Response
from kafka.errors import KafkaError
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from schemas.values import Kind
from stream.alerts.delivery import undelivered
from stream.audit.disk import forecast
from stream.console.access import Reader, TheSystem
from stream.kafka.topics import lag
from stream.store.presence import running_agents
from stream.store.status import feed_counts, feed_health
from stream.system import System

KAFKA_PATIENCE_S = 7
"""Prometheus gives a scrape up after 10 s, and would never learn that Kafka is down."""

router = APIRouter()
log = logging.getLogger(__name__)


@router.get("/metrics", response_class=Response)
def metrics(caller: Reader, system: TheSystem) -> Response:
    """Counts, lag and health, for Prometheus."""
    return Response(generate_latest(Readings(system)), media_type=CONTENT_TYPE_LATEST)


@dataclass(frozen=True)
class Readings(Collector):
    system: System

    def collect(self) -> Iterator[Metric]:
        asker = ThreadPoolExecutor(1)
        answer = asker.submit(lag, self.system.broker, self.system.settings)
        asker.shutdown(wait=False)
        yield from self._from_postgres()
        try:
            behind = answer.result(KAFKA_PATIENCE_S)
        except (KafkaError, TimeoutError) as error:
            log.warning("Kafka gave no lag: %r", error)
            behind = {}
        yield GaugeMetricFamily("mediawatch_kafka_up", "Whether the brokers answered.", bool(behind))
        yield _gauge("lag_messages", "Messages that the agents have not finished.", "topic", behind)

    def _from_postgres(self) -> Iterator[Metric]:
        settings, now = self.system.settings, datetime.now(UTC)
        with self.system.database.connection() as connection:
            books, health = feed_counts(connection), feed_health(connection, settings)
            agents, waiting = running_agents(connection), undelivered(connection)
            disks = forecast(connection, settings)
        for status in ("received", "scored", "rejected", "pending"):
            counts = {each.feed: getattr(each, status) for each in books}
            yield _gauge(f"items_{status}", f"Items {status}.", "feed", counts)
        ages = {each.feed: (now - (each.oldest_pending_since or now)).total_seconds() for each in books}
        yield _gauge("oldest_pending_seconds", "How long its oldest pending item has waited.", "feed", ages)
        alive = {each.feed: each.status != "silent" for each in health}
        yield _gauge("feed_up", "Whether it was heard from lately.", "feed", alive)
        running = {kind: kind in agents for kind in get_args(Kind)}
        yield _gauge("agent_up", "Whether an agent of this kind runs.", "kind", running)
        owed = dict.fromkeys(settings.alerts.receivers, 0) | waiting
        yield _gauge("alerts_undelivered", "Alerts that wait for a receiver.", "receiver", owed)
        free = {str(disk.folder): disk.free_bytes for disk in disks}
        yield _gauge("disk_free_bytes", "Room that is left.", "folder", free)


def _gauge(name: str, meaning: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"mediawatch_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
