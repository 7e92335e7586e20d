"""Run the agent of one kind until it is told to stop, or fails."""

import asyncio
import signal
from contextlib import closing, suppress

import faust

from schemas.errors import ServiceError
from schemas.settings import Settings
from schemas.values import Kind
from stream.agents.batch import BatchHandler
from stream.agents.loop import agent_app
from stream.kafka.topics import LANES
from stream.outages import OUTAGES
from stream.store import outbox
from stream.store.presence import agent_name
from stream.system import System, open_system
from stream.workbench import Workbench
from workers.analysis.analyst import Analyst

SHUTDOWN_SECONDS = 15
SWEEP_SECONDS = 5


def serve(settings: Settings, kind: Kind) -> None:
    with closing(Analyst(settings.models)) as analyst, open_system(settings, agent_name(kind)) as system:
        asyncio.run(_serve(system, Workbench(settings, system.identifier, system.media, analyst), kind))


async def _serve(system: System, bench: Workbench, kind: Kind) -> None:
    endings: asyncio.Queue[Exception | None] = asyncio.Queue()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, endings.put_nowait, None)
    prefix = system.settings.topic_prefix
    apps = [
        agent_app(lane, prefix, system.broker, BatchHandler(system, bench, lane), endings.put_nowait)
        for lane in LANES
        if lane.kind == kind
    ]
    duties = [asyncio.create_task(duty) for duty in (_sweep_outbox(system), *map(_run_app, apps))]
    for duty in duties:
        duty.add_done_callback(lambda done: done.cancelled() or endings.put_nowait(_failure(done)))
    failure = await endings.get()
    # Faust, or a batch that waits for Postgres, may never stop. Dying of the alarm loses nothing.
    signal.alarm(SHUTDOWN_SECONDS)
    await asyncio.gather(*(app.stop() for app in apps))
    bench.analyst.close()
    if failure:
        raise failure


async def _run_app(app: faust.App) -> None:
    await app.start()
    await app.wait_until_stopped()


async def _sweep_outbox(system: System) -> None:
    """Send what a killed process left there."""
    while True:
        with suppress(*OUTAGES):
            await asyncio.to_thread(outbox.relay, system.database, system.producer)
        await asyncio.sleep(SWEEP_SECONDS)


def _failure(duty: asyncio.Task[None]) -> Exception:
    return ServiceError(f"the agent stopped: {duty.exception() or 'Faust ended'}")
