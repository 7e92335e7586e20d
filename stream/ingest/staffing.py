"""A command that waits for its items runs the agents that nobody else does."""

import time
from collections.abc import Set
from functools import partial

from schemas.values import Kind
from stream.agents import run_agent
from stream.outages import patiently
from stream.store.presence import running_agents
from stream.supervisor import Supervisor
from stream.system import System

POLL_SECONDS = 0.2


class Staff:
    def __init__(self, system: System) -> None:
        self.system = system
        self._supervisor = Supervisor(most_failures=3)

    def provide(self, kinds: Set[Kind]) -> None:
        """Start those that are missing or have ended."""
        for kind in kinds - patiently(self._running):
            self._supervisor.add(f"{kind} agent", partial(run_agent, self.system.settings, kind))
        self._supervisor.tend()

    def await_work(self, kinds: Set[Kind]) -> None:
        """Give these agents a moment."""
        self.provide(kinds)
        time.sleep(POLL_SECONDS)

    def close(self) -> None:
        self._supervisor.close()

    def _running(self) -> set[Kind]:
        with self.system.database.connection() as connection:
            return running_agents(connection)
