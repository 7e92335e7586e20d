"""How far the agents are behind, for a page that must not wait for Kafka."""

import math
import threading
import time
from collections import Counter
from typing import Literal

from kafka.errors import KafkaError

from schemas.values import Kind
from stream.kafka.topics import LANES, lag
from stream.system import System

Reading = Counter[Kind] | Literal["unknown", "away"]

WAIT_SECONDS, FRESH_SECONDS, STALE_SECONDS = 0.05, 5, 30


class LagGauge:
    def __init__(self, system: System) -> None:
        self._system = system
        self._asking = threading.Lock()
        self._last: tuple[float, Reading] = (-math.inf, "unknown")

    def read(self) -> Reading:
        """The messages that wait for each kind of agent, as of the last half minute."""
        if time.monotonic() - self._last[0] > FRESH_SECONDS and self._asking.acquire(blocking=False):
            asker = threading.Thread(target=self._ask, daemon=True)
            asker.start()
            asker.join(WAIT_SECONDS)
        read_at, reading = self._last
        return reading if reading == "away" or time.monotonic() - read_at < STALE_SECONDS else "unknown"

    def _ask(self) -> None:
        reading: Reading = "away"
        try:
            topics, behind = lag(self._system.broker, self._system.settings), Counter[Kind]()
            for lane in LANES:
                behind[lane.kind] += topics[f"{self._system.settings.topic_prefix}.{lane.name}"]
            reading = behind
        except KafkaError:
            pass
        finally:
            self._last = (time.monotonic(), reading)
            self._asking.release()
