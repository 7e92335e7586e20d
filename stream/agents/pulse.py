"""A sign of life, for a probe outside the process."""

import asyncio
from collections.abc import Collection
from pathlib import Path

from workers.analysis.analyst import Analyst

PULSE_SECONDS = 5


async def keep_pulse(file: Path, analysts: Collection[Analyst]) -> None:
    """Touch the file while the event loop turns and each analyst answers, which it does between portions.

    It goes on while Kafka or Postgres is away, since a restart would not bring them back.
    """
    while True:
        for analyst in analysts:
            await asyncio.to_thread(analyst.each, list, [])
        file.touch()
        await asyncio.sleep(PULSE_SECONDS)
