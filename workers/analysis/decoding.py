"""Decode a batch on all cores, and set aside what cannot be read."""

import faulthandler
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from schemas.errors import UnreadableError
from workers.analysis.jobs import Findings, Outcome, Rejection
from workers.cores import on_all_cores

HANG_SECONDS = 600

Subject = TypeVar("Subject")
Decoded = TypeVar("Decoded")


@contextmanager
def ending_if_hung() -> Iterator[None]:
    """A decoder stuck in C cannot be interrupted. Ending the process lets the analyst treat it as a crash."""
    faulthandler.dump_traceback_later(HANG_SECONDS, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def decode_each(
    decode: Callable[[Subject], Decoded], subjects: Sequence[Subject]
) -> list[Decoded | Rejection]:
    def attempt(subject: Subject) -> Decoded | Rejection:
        try:
            return decode(subject)
        except UnreadableError as error:
            return Rejection(str(error))

    with ending_if_hung():
        return on_all_cores(attempt, subjects)


def with_readable(
    decoded: Sequence[Decoded | Rejection], detect: Callable[[list[Decoded]], Sequence[Findings]]
) -> list[Outcome]:
    """Detect in all that was readable at once, and put the rejections back in their places."""
    findings = iter(detect([each for each in decoded if not isinstance(each, Rejection)]))
    return [each if isinstance(each, Rejection) else next(findings) for each in decoded]
