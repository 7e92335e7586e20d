"""Look for what is wrong with the system."""

from datetime import UTC, datetime, timedelta

from psycopg import Connection

from schemas.settings import Settings
from stream.alerts.troubles import Case, report
from stream.audit.disk import forecast
from stream.audit.sealing import waiting_since
from stream.store.status import feed_health

DISK_WARNING = timedelta(days=3)
SEALING_PATIENCE = timedelta(minutes=5)


def check_feeds(transaction: Connection, settings: Settings) -> None:
    silent = [
        Case(each.feed, f"{each.feed} has been silent since {each.silent_since:%F %T} UTC", each.feed)
        for each in feed_health(transaction, settings)
        if each.status == "silent"
    ]
    report(transaction, settings, "feed_silent", silent)


def check_storage(transaction: Connection, settings: Settings) -> None:
    now = datetime.now(UTC)
    filling = [
        Case(str(disk.folder), str(disk))
        for disk in forecast(transaction, settings)
        if disk.stopped or (disk.full_at and disk.full_at < now + DISK_WARNING)
    ]
    report(transaction, settings, "disk_filling", filling)
    since = waiting_since(transaction) or now
    unsealed = Case("log", f"Nothing has entered the log since {since:%F %T} UTC; run `mediawatch verify`")
    report(transaction, settings, "log_unsealed", [unsealed] if now - since > SEALING_PATIENCE else [])
