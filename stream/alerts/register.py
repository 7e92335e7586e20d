"""Store an alert with its deliveries."""

from collections.abc import Sequence
from dataclasses import dataclass

from psycopg import Connection

from schemas.alerts import TOPIC, Alert
from stream.store import outbox
from stream.store.queries import as_rows, queries_beside

SQL = queries_beside(__file__)


@dataclass(frozen=True)
class Notice:
    alert: Alert
    receivers: set[str]
    detection: int | None = None


def register(transaction: Connection, notices: Sequence[Notice]) -> None:
    """An alert that is known only gains the receivers that it lacks."""
    if not notices:
        return
    rows = as_rows(
        {"alert": each.alert.id, "detection": each.detection, "body": each.alert, "receivers": each.receivers}
        for each in notices
    )
    new = {alert for (alert,) in transaction.execute(SQL["register"], rows | {"topic": TOPIC})}
    alerts = [notice.alert for notice in notices if notice.alert.id in new]
    outbox.put(transaction, [outbox.Letter("alerts", str(alert.id), alert) for alert in alerts])
