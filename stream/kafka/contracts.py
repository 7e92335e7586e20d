"""What each public topic carries."""

from typing import Any

from schemas.alerts import Alert
from schemas.messages import MESSAGES, Rejected
from schemas.values import Frozen
from schemas.viewings import Recommendation
from stream.kafka.topics import FILE_LANES

CONTRACTS: dict[str, type[Frozen]] = {
    **{lane.name: MESSAGES[kind] for kind, lane in FILE_LANES.items()},
    "alerts": Alert,
    "recommendations": Recommendation,
    "rejected": Rejected,
}


def json_schema(topic: str) -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **CONTRACTS[topic].model_json_schema()}
