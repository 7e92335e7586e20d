"""Settle what no agent will finish: messages that expired unread, and viewings that fell silent."""

import logging
import time
from contextlib import closing
from functools import partial

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource

from schemas.messages import Origin, Webcam
from schemas.settings import Settings
from stream.items import Item
from stream.outages import patiently
from stream.panel.advancing import Panel
from stream.store import outbox
from stream.store.queries import queries_beside
from stream.store.recording import record
from stream.system import System, open_system
from workers.analysis.jobs import Findings, Rejection

SQL = queries_beside(__file__)
SWEEP_SECONDS = 10

EXPIRED = Rejection("its frame expired before an agent read it; keep a webcam agent running")

log = logging.getLogger(__name__)


def frame_lifetime_s(settings: Settings) -> int:
    """The longest that a frame stays on a broker's disk: its log segment fills, expires, and is found."""
    check_s = 300 if settings.kafka else 25  # Kafka's default; the embedded broker's 5, with room to spare.
    return 2 * settings.panel.frame_retention_s + check_s + 5


def keep_sweeping(settings: Settings) -> None:
    with open_system(settings, "mediawatch panel sweeper") as system:
        patiently(partial(shorten_retention, system), seconds=None)
        while True:
            patiently(partial(sweep, system), seconds=None)
            time.sleep(SWEEP_SECONDS)


def shorten_retention(system: System) -> None:
    """Viewers are promised this, so it also holds for a topic made by hand or under another setting."""
    topic, ms = f"{system.settings.topic_prefix}.webcam", str(system.settings.panel.frame_retention_s * 1000)
    configs = {
        "retention.ms": ms,
        "segment.ms": ms,
        "cleanup.policy": "delete",
        "file.delete.delay.ms": "1000",
    }
    with closing(KafkaAdminClient(**system.broker.client_options())) as admin:
        answer = admin.alter_configs([ConfigResource("topic", topic, configs)], raise_on_unknown=False)
    if answer["topic"][topic] != "OK":
        log.warning("%s could not be set to %s, so frames may stay too long: %s", topic, configs, answer)


def sweep(system: System) -> None:
    """Several may run at once."""
    while _settle_overdue(system):
        outbox.relay(system.database, system.producer)
    with system.database.connection() as transaction:
        transaction.execute(SQL["abandon"], [system.settings.panel.abandoned_s])


def _settle_overdue(system: System) -> bool:
    """A frame is lost for good. A rating or an end holds no face, so it was kept, and counts all the same."""
    settings = system.settings.panel
    with system.database.connection() as transaction:
        overdue = transaction.execute(SQL["overdue"], [settings.frame_retention_s]).fetchall()
        if kept := [system.identifier.item(Webcam(**message)) for _, _, message in overdue if message]:
            Panel(settings).record(transaction, [(item, Findings((), ())) for item in kept])
        if lost := [
            Item(item, "webcam", Origin(feed=feed)) for item, feed, message in overdue if not message
        ]:
            record(transaction, [(item, EXPIRED) for item in lost])
    return bool(overdue)
