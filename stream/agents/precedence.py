"""Live feeds go before files, and files before items that run again."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from stream.agents.loop import Delivery
from stream.kafka.topics import Urgency
from stream.workbench import Arrival, Workbench
from workers.analysis.jobs import Outcome

Handler = Callable[[Sequence[Delivery]], None]


class Precedence:
    """Shared by the lanes of one agent."""

    def __init__(self) -> None:
        self._busy: Counter[Urgency] = Counter()
        self._changed = threading.Condition()

    def announced(self, handle: Handler, urgency: Urgency) -> Handler:
        """A handler that less urgent lanes give way to."""

        def handle_announced(deliveries: Sequence[Delivery]) -> None:
            self._count(urgency, +1)
            try:
                self.give_way(urgency)
                handle(deliveries)
            finally:
                self._count(urgency, -1)

        return handle_announced

    def give_way(self, urgency: Urgency) -> None:
        with self._changed:
            self._changed.wait_for(lambda: max(+self._busy, default=urgency) <= urgency)

    def _count(self, urgency: Urgency, step: int) -> None:
        with self._changed:
            self._busy[urgency] += step
            self._changed.notify_all()


@dataclass(frozen=True)
class LaneBench(Workbench):
    """Gives way before each portion, so an urgent batch waits for one portion at most."""

    give_way: Callable[[], None]
    turn: threading.Lock = field(default_factory=threading.Lock)
    """Between the lane's batches."""

    def _outcomes(self, arrivals: Sequence[Arrival]) -> list[Outcome]:
        with self.turn:
            self.give_way()
            return super()._outcomes(arrivals)
