"""Send what is due to one receiver, at least once."""

import time

from psycopg import Connection

from schemas.alerts import Alert
from stream.alerts.receivers import Courier
from stream.store.database import Database
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)


def deliver_due(database: Database, receiver: str, courier: Courier) -> None:
    """Send until nothing is due or a message fails. No connection is held while a receiver is waited for."""
    terms = {"receiver": receiver, "most": courier.most, "pause_s": courier.pause_s}
    while True:
        with database.connection() as transaction:
            alerts = [Alert.model_validate(body) for (body,) in transaction.execute(SQL["claim"], terms)]
        if not alerts:
            return
        error = courier.deliver(alerts)
        ending = {"receiver": receiver, "alerts": [alert.id for alert in alerts], "error": error}
        with database.connection() as transaction:
            transaction.execute(SQL["failed" if error else "delivered"], ending)
        if error:
            time.sleep(courier.pause_s)  # Or a flood would try a wrong mail password twice a second.
            return


def undelivered(connection: Connection) -> dict[str, int]:
    return dict(connection.execute(SQL["undelivered"]).fetchall())
