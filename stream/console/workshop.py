"""The slow things that pages lean on. Each starts when it is first needed."""

import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Annotated, Literal

from fastapi import Depends, Request
from kafka.errors import KafkaError

from stream.kafka.topics import lag
from stream.system import System
from workers.analysis.analyst import Analyst

Work = Literal["pictures", "boxes", "search"]
"""Each has a process of its own, so that a thumbnail never waits for a model."""

LAG_FRESH_SECONDS = 5
LAG_WAIT_SECONDS = 0.1


class Workshop:
    def __init__(self, system: System) -> None:
        self._system = system
        self._lock = threading.Lock()
        self._analysts: dict[Work, Analyst] = {}
        self._asker = ThreadPoolExecutor(1)
        self._lag: Future[dict[str, int]] | None = None
        self._lag_asked_at = 0.0

    def analyst(self, work: Work) -> Analyst:
        with self._lock:
            if work not in self._analysts:
                self._analysts[work] = Analyst(self._system.settings.models)
            return self._analysts[work]

    def lag(self) -> dict[str, int] | Literal["slow", "away"]:
        """How far the agents are behind on each topic. A page does not wait long for Kafka."""
        with self._lock:
            if not self._lag or (
                self._lag.done() and time.monotonic() > self._lag_asked_at + LAG_FRESH_SECONDS
            ):
                self._lag = self._asker.submit(lag, self._system.broker, self._system.settings)
                self._lag_asked_at = time.monotonic()
            answer, waited = self._lag, time.monotonic() - self._lag_asked_at
        try:
            return answer.result(LAG_WAIT_SECONDS)
        except KafkaError:
            return "away"
        except TimeoutError:
            return "away" if waited > LAG_FRESH_SECONDS else "slow"

    def close(self) -> None:
        self._asker.shutdown(wait=False)
        for analyst in self._analysts.values():
            analyst.close()


async def _workshop(request: Request) -> Workshop:
    workshop: Workshop = request.app.state.workshop
    return workshop


TheWorkshop = Annotated[Workshop, Depends(_workshop)]
