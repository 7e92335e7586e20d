"""The alert sender. Several may run at once."""

import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from schemas.errors import ServiceError
from schemas.settings import Settings
from stream.alerts import checks
from stream.alerts.delivery import deliver_due
from stream.alerts.flags import raise_alerts
from stream.alerts.lag import LagWatch
from stream.alerts.receivers import courier_for
from stream.outages import OUTAGES
from stream.store import outbox
from stream.store.status import fold_tallies
from stream.system import System, open_system

log = logging.getLogger(__name__)


def serve(settings: Settings) -> None:
    """Each chore has a thread, so a dead receiver or broker holds up no other."""
    couriers = {name: courier_for(name, each) for name, each in settings.alerts.receivers.items()}
    with open_system(settings, "mediawatch alert sender", unattended=True) as system:
        lag_watch = LagWatch(settings.alerts.lag_seconds)
        chores = [
            (3.0, partial(_sweep, system)),
            (3.0, partial(outbox.relay, system.database, system.producer)),
            (15.0, partial(_check_storage, system)),
            (min(30, settings.alerts.lag_seconds / 2), partial(lag_watch.check, system)),
            *((0.4, partial(deliver_due, system.database, *courier)) for courier in couriers.items()),
        ]
        failures: SimpleQueue[Exception] = SimpleQueue()
        for chore in chores:
            threading.Thread(target=_repeat, args=(*chore, failures.put), daemon=True).start()
        raise failures.get()


def _repeat(seconds: float, chore: Callable[[], None], fail: Callable[[Exception], None]) -> None:
    while True:
        try:
            chore()
        except (*OUTAGES, ServiceError) as error:
            log.warning("waiting for a service: %s", error)
            time.sleep(5)
        except Exception as error:
            return fail(error)
        time.sleep(seconds)


def _sweep(system: System) -> None:
    with system.database.connection() as transaction:
        raise_alerts(transaction, system.settings)
    with system.database.connection() as transaction:
        checks.check_feeds(transaction, system.settings)


def _check_storage(system: System) -> None:
    with system.database.connection() as transaction:
        checks.check_storage(transaction, system.settings)
        fold_tallies(transaction)
