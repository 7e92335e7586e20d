"""Keep child processes running."""

import logging
import multiprocessing
import time
from collections.abc import Callable
from dataclasses import dataclass
from multiprocessing.process import BaseProcess

from schemas.errors import ServiceError, UsageError
from stream.failures import WRONG_CALL, reporting_failures
from workers.lifetime import follow_parent

STOP_SECONDS = 20
HEALTHY_SECONDS = 120

log = logging.getLogger(__name__)


@dataclass
class _Ward:
    duty: Callable[[], None]
    process: BaseProcess | None = None
    starts_at: float = 0.0
    failures: int = 0


class Supervisor:
    def __init__(self, most_failures: int | None = None) -> None:
        """It gives up on a child after `most_failures` in a row, or at once on a wrong setting."""
        self._most_failures = most_failures
        self._wards: dict[str, _Ward] = {}

    def add(self, name: str, duty: Callable[[], None]) -> None:
        """Start a picklable duty, unless one of that name is here already."""
        self._wards.setdefault(name, _Ward(duty))
        self.tend()

    def tend(self) -> None:
        """Restart those that have ended, more slowly each time. Call it often."""
        for name, ward in self._wards.items():
            if ward.process and ward.process.exitcode is not None:
                self._note_end(name, ward, ward.process.exitcode)
            if not ward.process and time.monotonic() >= ward.starts_at:
                ward.process = multiprocessing.get_context("spawn").Process(target=_serve, args=(ward.duty,))
                ward.process.start()

    def close(self) -> None:
        processes = [ward.process for ward in self._wards.values() if ward.process]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in processes:
            process.join(max(0.0, deadline - time.monotonic()))
            process.kill()

    def _note_end(self, name: str, ward: _Ward, status: int) -> None:
        now = time.monotonic()
        ward.failures = 1 if now - ward.starts_at > HEALTHY_SECONDS and status < 0 else ward.failures + 1
        if status == WRONG_CALL:
            raise UsageError(f"the {name} cannot run with these settings")
        if ward.failures == self._most_failures:
            raise ServiceError(f"the {name} failed {ward.failures} times; what was accepted stays pending")
        log.warning("the %s ended with status %d; starting it again", name, status)
        ward.process, ward.starts_at = None, now + min(2 ** (ward.failures - 1) - 1, 30)


def _serve(duty: Callable[[], None]) -> None:
    follow_parent()
    with reporting_failures():
        duty()
