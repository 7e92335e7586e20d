"""The topics, and how far their agents are behind."""

from contextlib import closing
from dataclasses import dataclass

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import OffsetSpec
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from schemas.limits import MAX_MESSAGE_BYTES
from schemas.settings import Settings
from schemas.values import Kind
from stream.kafka.broker import Access

DAY_MS = 86_400_000


@dataclass(frozen=True)
class Lane:
    """An input topic and its consumer group, which share a name. Files and live feeds have a lane each."""

    name: str
    kind: Kind
    batch: int
    wait_s: float = 0.25
    """How long an agent waits for a batch to fill."""


FILE_LANES: dict[Kind, Lane] = {
    "scan": Lane("scans", "scan", batch=32),
    "post": Lane("posts", "post", batch=512),
    "segment": Lane("segments", "segment", batch=32),
    "webcam": Lane("webcam", "webcam", batch=32),
}
LANES = tuple(FILE_LANES.values())
OUTPUTS = ("alerts", "recommendations", "rejected")


def create_topics(access: Access, settings: Settings) -> None:
    """Create those that are missing. An operator's own topics are left as they are."""
    with closing(KafkaAdminClient(**access.client_options())) as admin:
        existing = set(admin.list_topics())
        missing = {
            topic: {"num_partitions": settings.partitions, "configs": _configs(name, settings)}
            for name in (*(lane.name for lane in LANES), *OUTPUTS)
            if (topic := f"{settings.topic_prefix}.{name}") not in existing
        }
        if missing:
            # Another process may create them first. One that cannot be made fails the wait.
            admin.create_topics(missing, raise_errors=False)
            admin.wait_for_topics(list(missing), timeout_ms=60_000)


# A new or restarted broker needs a moment before it knows its consumer groups.
@retry(
    retry=retry_if_exception(lambda error: getattr(error, "retriable", False)),
    wait=wait_fixed(0.2),
    stop=stop_after_delay(15),
    reraise=True,
)
def lag(access: Access, settings: Settings) -> dict[str, int]:
    """How many messages of each input topic its agents have not finished."""
    topics = [f"{settings.topic_prefix}.{lane.name}" for lane in LANES]
    with closing(KafkaAdminClient(**access.client_options())) as admin:
        partitions = [
            TopicPartition(topic["name"], partition["partition_index"])
            for topic in admin.describe_topics(topics)
            for partition in topic["partitions"]
        ]
        first = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.EARLIEST))
        end = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.LATEST))
        committed = admin.list_group_offsets(topics)
    behind = dict.fromkeys(topics, 0)
    for partition in partitions:
        done = committed[partition.topic].get(partition, first[partition]).offset
        behind[partition.topic] += end[partition].offset - max(done, first[partition].offset)
    return behind


def _configs(name: str, settings: Settings) -> dict[str, str]:
    # Kafka deletes only whole segments, so one must not stay open for much longer than its messages may live.
    retention_ms = 60_000 if name == "webcam" else settings.retention_days * DAY_MS
    return {
        "retention.ms": str(retention_ms),
        "segment.ms": str(min(retention_ms, DAY_MS)),
        "message.timestamp.type": "LogAppendTime",
        "max.message.bytes": str(MAX_MESSAGE_BYTES),
    }
