"""Messages that Kafka's retention deleted before an agent read them are reported, not skipped in silence."""

import logging

from stream.alerts.troubles import Case, report
from stream.kafka.topics import progress
from stream.outages import patiently
from stream.system import System

REMEDY = "`mediawatch retry --pending` sends accepted items again; outside producers must resend theirs"

log = logging.getLogger(__name__)


def report_losses(system: System) -> None:
    """Call it before reading on, since the next commit hides the loss."""
    patiently(lambda: _report(system), seconds=None)


def _report(system: System) -> None:
    cases = [
        Case(
            f"{each.topic}[{each.partition}]@{each.done}",
            f"Kafka deleted {each.lost:,} unread messages of {each.topic}[{each.partition}]. "
            + ("Frames are never kept" if each.topic.endswith(".webcam") else REMEDY),
        )
        for each in progress(system.broker, system.settings)
        if each.lost
    ]
    for case in cases:
        log.warning("%s", case.summary)
    with system.database.connection() as transaction:
        report(transaction, system.settings, "messages_lost", cases)
