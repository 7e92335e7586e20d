"""How long frames stay on the broker. Viewers are promised this."""

import logging
import time

from kafka import KafkaAdminClient
from kafka.admin import ConfigResource

from schemas.settings import Settings
from stream.kafka.topics import FILE_LANES, progress
from stream.system import System

PURGE_SECONDS = 12

log = logging.getLogger(__name__)


def frame_lifetime_s(settings: Settings) -> int:
    """The longest that a frame stays on a broker's disk: its log segment fills, expires, and is found."""
    check_s = 300 if settings.kafka else 25  # Kafka's default; the embedded broker's 5, with room to spare.
    return 2 * settings.panel.frame_retention_s + check_s + 5


def enforce_retention(system: System) -> None:
    """Also for a topic that was made by hand, or under another setting."""
    _retain(system, system.settings.panel.frame_retention_s * 1000)


def purge(system: System) -> None:
    """Delete every frame now. A broker that has stopped deletes nothing."""
    if not _holds_messages(system):
        return
    _retain(system, 1)
    try:
        deadline = time.monotonic() + PURGE_SECONDS
        while _holds_messages(system) and time.monotonic() < deadline:
            time.sleep(0.5)
        time.sleep(1.5)  # The files go a second after the messages.
    finally:
        enforce_retention(system)


def _topic(system: System) -> str:
    return f"{system.settings.topic_prefix}.{FILE_LANES['webcam'].name}"


def _holds_messages(system: System) -> bool:
    return any(
        each.first < each.end
        for each in progress(system.broker, system.settings)
        if each.topic == _topic(system)
    )


def _retain(system: System, ms: int) -> None:
    configs = {
        "retention.ms": str(ms),
        "segment.ms": str(ms),
        "cleanup.policy": "delete",
        "file.delete.delay.ms": "1000",
    }
    with system.broker.connect(KafkaAdminClient) as admin:
        answer = admin.alter_configs(
            [ConfigResource("topic", _topic(system), configs)], raise_on_unknown=False
        )
    if (result := answer["topic"][_topic(system)]) != "OK":
        log.warning(
            "frames may stay too long, as %s could not be set to %s: %s", _topic(system), configs, result
        )
