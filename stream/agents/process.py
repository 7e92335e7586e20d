"""Run the agent of one kind until it is told to stop, or fails."""

import asyncio
import signal
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import faust

from schemas.errors import ServiceError
from schemas.settings import Settings
from schemas.values import Kind
from stream.agents.batch import BatchHandler
from stream.agents.loop import agent_app
from stream.agents.precedence import Handler, LaneBench, Precedence
from stream.agents.pulse import keep_pulse
from stream.alerts.losses import report_losses
from stream.kafka.topics import LANES, Lane, Urgency, lane_of, progress
from stream.outages import OUTAGES, patiently
from stream.panel.warming import warm_up
from stream.store import outbox
from stream.store.presence import agent_name
from stream.system import System, open_system
from workers.analysis.analyst import Analyst

SHUTDOWN_SECONDS = 15
SWEEP_SECONDS = 5
LIVE_SOURCES = {"segment": ("video",), "post": ("rss", "mastodon")}


def serve(settings: Settings, kind: Kind, pulse: Path | None, alone: bool) -> None:
    with ExitStack() as stack:
        analysts = _analysts(settings, kind)
        for analyst in set(analysts.values()):
            stack.callback(analyst.close)
        system = stack.enter_context(open_system(settings, agent_name(kind), unattended=True))
        _look_for_losses(system)
        if kind == "webcam":
            warm_up(system, analysts[lane_of(kind, Urgency.FILES)])
        asyncio.run(_serve(system, analysts, pulse, alone))


def _analysts(settings: Settings, kind: Kind) -> dict[Lane, Analyst]:
    """The lanes share their models. Live feeds get their own, since one film or text may take a minute."""
    analysts = dict.fromkeys((lane for lane in LANES if lane.kind == kind), Analyst(settings.models))
    if any(feed.source in LIVE_SOURCES.get(kind, ()) for feed in settings.feeds.values()):
        analysts[lane_of(kind, Urgency.LIVE)] = Analyst(settings.models)
    return analysts


def _handler(system: System, lane: Lane, analyst: Analyst, precedence: Precedence) -> Handler:
    give_way = partial(precedence.give_way, lane.urgency)
    bench = LaneBench(system.settings, system.identifier, system.media, analyst, give_way)
    return precedence.announced(BatchHandler(system, bench, lane), lane.urgency)


def _look_for_losses(system: System) -> None:
    patiently(lambda: report_losses(system, progress(system.broker, system.settings)), seconds=None)


async def _serve(system: System, analysts: dict[Lane, Analyst], pulse: Path | None, alone: bool) -> None:
    endings: asyncio.Queue[Exception | None] = asyncio.Queue()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, endings.put_nowait, None)
    precedence = Precedence()
    apps = [
        agent_app(
            lane,
            system.settings.topic_prefix,
            system.broker,
            _handler(system, lane, analyst, precedence),
            fail=endings.put_nowait,
            on_jump=partial(_look_for_losses, system),
        )
        for lane, analyst in analysts.items()
    ]
    duties = [asyncio.create_task(_run_app(app)) for app in apps]
    if alone:
        duties.append(asyncio.create_task(_sweep_outbox(system)))
    if pulse:
        duties.append(asyncio.create_task(keep_pulse(pulse, set(analysts.values()))))
    for duty in duties:
        duty.add_done_callback(lambda done: None if done.cancelled() else endings.put_nowait(_failure(done)))
    failure = await endings.get()
    # Faust, or a batch that waits for Postgres, may never stop. Dying of the alarm loses nothing.
    signal.alarm(SHUTDOWN_SECONDS)
    await asyncio.gather(*(app.stop() for app in apps))
    for analyst in analysts.values():
        analyst.close()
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
