"""The one agent loop: take a batch, handle it, and only then acknowledge it."""

import asyncio
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import faust

from stream.kafka.broker import Access
from stream.kafka.topics import Lane


@dataclass(frozen=True)
class Delivery:
    value: bytes
    place: str
    """Its topic, partition and offset."""


def agent_app(
    lane: Lane,
    prefix: str,
    broker: Access,
    handle: Callable[[Sequence[Delivery]], None],
    fail: Callable[[Exception], None],
    on_jump: Callable[[], None],
) -> Any:
    """A Faust app whose agent calls `handle` in a thread. After `fail` it takes nothing more.

    It calls `on_jump` before a batch that does not go on where the last one ended.
    """
    name = f"{prefix}.{lane.name}"
    app = _app(name, broker, lane.batch)
    app.boot_strategy.enable_sensors = False  # Nothing reads them, and they wake every second.

    async def finish(stream: Any, events: list[Any], earlier: list[asyncio.Task[None]]) -> None:
        await asyncio.to_thread(handle, [_delivery(event.message) for event in events])
        await asyncio.gather(*earlier)  # Faust may commit past a message that is not yet acknowledged.
        for event in events:
            await stream.ack(event)

    async def work(stream: Any, waiting: asyncio.Queue[Any], tasks: asyncio.TaskGroup) -> None:
        expected: dict[int, int] = {}
        under_way: list[asyncio.Task[None]] = []
        while True:
            events = await _take(waiting, lane)
            if _jumps([event.message for event in events], expected):
                await asyncio.to_thread(on_jump)
            under_way.append(tasks.create_task(finish(stream, events, under_way.copy())))
            if len(under_way) == lane.at_once:
                await under_way.pop(0)

    async def loop(stream: Any) -> None:
        waiting: asyncio.Queue[Any] = asyncio.Queue(lane.batch)
        try:
            async with asyncio.TaskGroup() as tasks:
                tasks.create_task(work(stream, waiting, tasks))
                async for event in stream.noack().events():
                    await waiting.put(event)
        except ExceptionGroup as failures:
            # Raising would make Faust start the agent anew, and go on after the batch.
            fail(failures.exceptions[0])
            await asyncio.Event().wait()

    # Raw bytes, because Faust acknowledges and drops a value that its codec cannot parse.
    app.agent(app.topic(name, key_serializer="raw", value_serializer="raw"), name=lane.name)(loop)
    return app


async def _take(waiting: asyncio.Queue[Any], lane: Lane) -> list[Any]:
    """Faust's own `noack_take` wakes after every wait, even when no message comes for days."""
    events = [await waiting.get()]
    with suppress(TimeoutError):
        async with asyncio.timeout(lane.wait_s):
            while len(events) < lane.batch:
                events.append(await waiting.get())
    return events


def _jumps(messages: Sequence[Any], expected: dict[int, int]) -> bool:
    jumps = False
    for message in messages:
        jumps |= message.offset > expected.get(message.partition, 0)
        expected[message.partition] = message.offset + 1
    return jumps


def _delivery(message: Any) -> Delivery:
    return Delivery(message.value or b"", f"{message.topic}[{message.partition}]@{message.offset}")


def _app(name: str, broker: Access, batch: int) -> Any:
    return faust.App(
        name,
        broker=[f"kafka://{server}" for server in broker.servers],
        broker_credentials=_credentials(broker),
        broker_max_poll_records=min(batch, 100),
        # A broker that has vanished is waited for this long: by default 90 s, and 20 minutes at the start.
        broker_request_timeout=30,
        producer_request_timeout=30,
        broker_rebalance_timeout=25,
        broker_session_timeout=10,
        broker_heartbeat_interval=3,
        broker_commit_interval=2,
        consumer_auto_offset_reset="earliest",
        # An agent that joins while Kafka restarts may wait this long for partitions: by default 5 minutes.
        consumer_metadata_max_age_ms=15_000,
        stream_buffer_maxsize=batch,
        # A batch that a rebalance interrupts is simply handled again.
        stream_wait_empty=False,
        # These only log, at length and for ever, of a partition that is idle or behind. The lag is watched.
        stream_processing_timeout=math.inf,
        broker_commit_livelock_soft_timeout=math.inf,
        table_standby_replicas=0,
        topic_allow_declare=False,
        topic_disable_leader=True,
        web_enabled=False,
        loop=asyncio.get_running_loop(),
    )


def _credentials(broker: Access) -> Any:
    if broker.username:
        return faust.SASLCredentials(
            username=broker.username,
            password=broker.password,
            mechanism=broker.mechanism,
            ssl_context=broker.tls,
        )
    return faust.SSLCredentials(broker.tls) if broker.tls else None
