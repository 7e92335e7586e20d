"""Settle what no agent will finish: messages that expired unread, and viewings that fell silent."""

import signal
import time
from contextlib import suppress
from functools import partial

from schemas.messages import Origin, Webcam
from schemas.settings import Settings
from stream.items import Item
from stream.outages import patiently
from stream.panel import frames
from stream.panel.advancing import Panel
from stream.store import outbox
from stream.store.queries import queries_beside
from stream.store.recording import record
from stream.system import System, open_system
from workers.analysis.jobs import Findings, Rejection

SQL = queries_beside(__file__)
SWEEP_SECONDS = 10

EXPIRED = Rejection("its frame expired before an agent read it; keep a webcam agent running")


def keep_sweeping(settings: Settings) -> None:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        open_system(settings, "mediawatch panel sweeper", unattended=True) as system,
    ):
        try:
            patiently(partial(frames.enforce_retention, system), seconds=None)
            while True:
                patiently(partial(sweep, system), seconds=None)
                time.sleep(SWEEP_SECONDS)
        except KeyboardInterrupt:
            if not settings.kafka:  # The embedded broker stops with `up`.
                frames.purge(system)


def sweep(system: System) -> None:
    """Several may run at once."""
    while _settle_overdue(system):
        outbox.relay(system.database, system.producer)
    with system.database.connection() as transaction:
        transaction.execute(SQL["abandon"], [system.settings.panel.abandoned_s])


def _settle_overdue(system: System) -> bool:
    """A frame is lost for good. A rating or an end holds no face, so it was kept, and counts all the same."""
    settings = system.settings.panel
    with system.database.connection() as transaction:
        overdue = transaction.execute(SQL["overdue"], [settings.frame_retention_s]).fetchall()
        if kept := [system.identifier.item(Webcam(**message)) for _, _, message in overdue if message]:
            Panel(settings).record(transaction, [(item, Findings((), ())) for item in kept])
        if lost := [
            Item(item, "webcam", Origin(feed=feed)) for item, feed, message in overdue if not message
        ]:
            record(transaction, [(item, EXPIRED) for item in lost])
    return bool(overdue)
