"""How many threads are worth running."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

Subject = TypeVar("Subject")
Answer = TypeVar("Answer")


@cache
def usable_cores() -> int:
    """Within the process's affinity and its container's CPU limit."""
    from joblib import cpu_count

    return int(cpu_count())


def on_all_cores(work: Callable[[Subject], Answer], subjects: Sequence[Subject]) -> list[Answer]:
    """For work that lets go of the interpreter's lock, as decoders and Pillow do."""
    if len(subjects) < 2:
        return list(map(work, subjects))
    with ThreadPoolExecutor(usable_cores()) as threads:
        return list(threads.map(work, subjects))
