import asyncio
import threading
from dataclasses import replace

import pytest

from stream.agents.loop import agent_app
from stream.kafka.topics import FILE_LANES, progress


@pytest.mark.services
def test_a_batch_that_overtakes_another_is_not_acknowledged_before_it(system):
    lane, prefix = replace(FILE_LANES["post"], batch=1), system.settings.topic_prefix
    system.producer.send([(lane.name, "one key", value) for value in ("slow", "quick")])
    overtaken = threading.Event()

    def handle(deliveries):
        if deliveries[0].value == b"quick":
            return overtaken.set()
        overtaken.wait()
        threading.Event().wait(0.2)  # Time for a wrong acknowledgement.
        raise RuntimeError("the slow batch fails")

    async def serve():
        failures = asyncio.Queue()
        app = agent_app(lane, prefix, system.broker, handle, failures.put_nowait, on_jump=list)
        await app.start()
        await failures.get()
        await app.stop()

    asyncio.run(serve())
    assert sum(each.lag for each in progress(system.broker, system.settings)) == 2
