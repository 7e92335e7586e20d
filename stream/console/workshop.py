"""The slow things that pages lean on. Each starts when it is first needed."""

import threading
from typing import Annotated, Literal

from fastapi import Depends, Request

from stream.console.lag import LagGauge
from stream.system import System
from workers.analysis.analyst import Analyst

Work = Literal["pictures", "boxes", "search"]
"""Each has a process of its own, so that a thumbnail never waits for a model."""


class Workshop:
    def __init__(self, system: System) -> None:
        self._system = system
        self._lock = threading.Lock()
        self._analysts: dict[Work, Analyst] = {}
        self.lag = LagGauge(system)

    def analyst(self, work: Work) -> Analyst:
        with self._lock:
            if work not in self._analysts:
                self._analysts[work] = Analyst(self._system.settings.models)
            return self._analysts[work]

    def close(self) -> None:
        for analyst in self._analysts.values():
            analyst.close()


async def _workshop(request: Request) -> Workshop:
    workshop: Workshop = request.app.state.workshop
    return workshop


TheWorkshop = Annotated[Workshop, Depends(_workshop)]
