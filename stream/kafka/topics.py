"""The topics, and how far their agents are behind."""

from dataclasses import dataclass
from enum import IntEnum

from kafka import KafkaAdminClient, TopicPartition
from kafka.admin import OffsetSpec
from kafka.errors import TopicAlreadyExistsError
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from schemas.errors import ServiceError
from schemas.limits import MAX_MESSAGE_BYTES
from schemas.settings import Settings
from schemas.values import Kind
from stream.kafka.broker import Access

DAY_MS = 86_400_000
REPLICAS = 3

# After a broker has started or died, the cluster needs a moment to find its leaders and consumer groups.
_once_settled = retry(
    retry=retry_if_exception(lambda error: getattr(error, "retriable", False)),
    wait=wait_fixed(0.2),
    stop=stop_after_delay(15),
    reraise=True,
)


class Urgency(IntEnum):
    """When several lanes of an agent have work, the most urgent goes first."""

    AGAIN = 0
    FILES = 1
    LIVE = 2


@dataclass(frozen=True)
class Lane:
    """An input topic and its consumer group, which share a name."""

    name: str
    kind: Kind
    batch: int
    wait_s: float = 0.25
    """How long after its first message an agent waits for a batch to fill."""
    urgency: Urgency = Urgency.FILES
    at_once: int = 1
    """With two batches under way, the models work on one while the other is recorded."""


FILE_LANES: dict[Kind, Lane] = {
    "scan": Lane("scans", "scan", batch=32, wait_s=0.05, at_once=2),
    "post": Lane("posts", "post", batch=512, wait_s=0.05, at_once=2),
    "segment": Lane("segments", "segment", batch=32, at_once=2),
    "webcam": Lane("webcam", "webcam", batch=32, wait_s=0),
}
LANES = (
    *FILE_LANES.values(),
    Lane("posts.live", "post", batch=128, urgency=Urgency.LIVE),
    Lane("segments.live", "segment", batch=16, wait_s=0.02, urgency=Urgency.LIVE, at_once=2),
    Lane("scans.again", "scan", batch=32, urgency=Urgency.AGAIN),
    Lane("posts.again", "post", batch=512, urgency=Urgency.AGAIN),
    Lane("segments.again", "segment", batch=32, urgency=Urgency.AGAIN),
)
OUTPUTS = ("alerts", "recommendations", "rejected")


def lane_of(kind: Kind, urgency: Urgency) -> Lane:
    return next((lane for lane in LANES if (lane.kind, lane.urgency) == (kind, urgency)), FILE_LANES[kind])


@_once_settled
def create_topics(access: Access, settings: Settings) -> None:
    """Create those that are missing. An operator's own topics are left as they are."""
    with access.connect(KafkaAdminClient) as admin:
        existing = set(admin.list_topics())
        names = (*(lane.name for lane in LANES), *OUTPUTS)
        missing = {
            topic: name for name in names if (topic := f"{settings.topic_prefix}.{name}") not in existing
        }
        if not missing:
            return
        # A broker that is listed counts before it has started, or a hasty first start would keep one copy.
        replicas = min(REPLICAS, max(len(access.servers), len(admin.describe_cluster()["brokers"])))
        shape = {"num_partitions": settings.partitions, "replication_factor": replicas}
        wanted = {
            topic: shape | {"configs": _configs(name, settings, replicas)} for topic, name in missing.items()
        }
        for answer in admin.create_topics(wanted, raise_errors=False)["topics"]:
            if answer["error_code"] not in (0, TopicAlreadyExistsError.errno):
                raise ServiceError(
                    f"Kafka did not create the topic {answer['name']} ({answer['error_message']}); "
                    "start every broker in `kafka`, and let this login create topics, or create them yourself"
                )
        admin.wait_for_topics(list(missing), timeout_ms=60_000)


@dataclass(frozen=True)
class Progress:
    """How far a partition's agents are, in offsets."""

    topic: str
    partition: int
    first: int
    done: int
    end: int

    @property
    def lag(self) -> int:
        return max(0, self.end - max(self.done, self.first))  # The agents may pass the end while it is read.

    @property
    def lost(self) -> int:
        """Messages that retention deleted before an agent had read them."""
        return max(0, self.first - self.done)


@_once_settled
def progress(access: Access, settings: Settings) -> list[Progress]:
    topics = [f"{settings.topic_prefix}.{lane.name}" for lane in LANES]
    with access.connect(KafkaAdminClient) as admin:
        partitions = [
            TopicPartition(topic["name"], partition["partition_index"])
            for topic in admin.describe_topics(topics)
            for partition in topic["partitions"]
        ]
        first = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.EARLIEST))
        end = admin.list_partition_offsets(dict.fromkeys(partitions, OffsetSpec.LATEST))
        groups = admin.list_group_offsets(topics)
    done = {each: commit.offset for topic in topics for each, commit in groups[topic].items()}
    return [
        Progress(each.topic, each.partition, first[each].offset, max(0, done.get(each, 0)), end[each].offset)
        for each in partitions
    ]


def lag(access: Access, settings: Settings) -> dict[str, int]:
    """How many messages of each input topic its agents have not finished."""
    behind = {f"{settings.topic_prefix}.{lane.name}": 0 for lane in LANES}
    for each in progress(access, settings):
        behind[each.topic] += each.lag
    return behind


def _configs(name: str, settings: Settings, replicas: int) -> dict[str, str]:
    # Kafka deletes only whole segments, so one must not stay open for much longer than its messages may live.
    has_faces = name == "webcam"
    retention_ms = settings.panel.frame_retention_s * 1000 if has_faces else settings.retention_days * DAY_MS
    return {
        "retention.ms": str(retention_ms),
        "segment.ms": str(min(retention_ms, DAY_MS)),
        "message.timestamp.type": "LogAppendTime",
        "max.message.bytes": str(MAX_MESSAGE_BYTES),
        # A message is acknowledged once two brokers hold it or, where there is only one, once it is on disk.
        **({"min.insync.replicas": "2"} if replicas > 1 else {"flush.messages": "1"}),
        **({"file.delete.delay.ms": "1000"} if has_faces else {}),
    }
