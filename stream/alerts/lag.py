"""Notice that the agents fall behind, that messages expired unread, or that Kafka is away."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence

from kafka.errors import KafkaError

from stream.alerts.losses import report_losses
from stream.alerts.troubles import Case, report
from stream.kafka.topics import Progress, progress
from stream.system import System

KAFKA_DOWN = Case("kafka", "Kafka does not answer, so nothing is scored; what was accepted waits in Postgres")


class LagWatch:
    """A backlog that shrinks is no trouble, however long. Nor is a steady flow that is never at zero."""

    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._answered_at = time.monotonic()
        self._marks: dict[str, tuple[float, int, int]] = {}
        """For each topic a time, and how many messages it had had and how many waited then."""
        self._troubled: set[str] = set()

    def check(self, system: System) -> None:
        try:
            partitions = progress(system.broker, system.settings)
            self._answered_at, is_down = time.monotonic(), False
        except KafkaError:
            partitions, is_down = [], time.monotonic() - self._answered_at >= self._patience_s
        report_losses(system, partitions)
        behind = list(self.cases(partitions, time.monotonic()))
        with system.database.connection() as transaction:
            report(transaction, system.settings, "lag_growing", behind)
            report(transaction, system.settings, "kafka_down", [KAFKA_DOWN] if is_down else [])

    def cases(self, partitions: Sequence[Progress], now: float) -> Iterator[Case]:
        ends, lags = Counter[str](), Counter[str]()
        for each in partitions:
            ends[each.topic] += each.end
            lags[each.topic] += each.lag
        for topic, lag in lags.items():
            since, old_end, old_lag = self._marks.setdefault(topic, (now, ends[topic], lag))
            has_caught_up = not lag or ends[topic] - lag >= old_end
            if has_caught_up or now - since >= self._patience_s:
                self._marks[topic] = now, ends[topic], lag
                if has_caught_up:
                    self._troubled.discard(topic)
                elif lag >= old_lag:
                    self._troubled.add(topic)
            if topic in self._troubled:
                yield Case(topic, f"The agents of {topic} are {lag:,} messages behind and not catching up")
