"""Messages that Kafka's retention deleted before an agent read them are reported, not skipped in silence."""

from collections.abc import Sequence

from stream.alerts.troubles import Case, report
from stream.kafka.topics import Progress
from stream.system import System

REMEDY = "`mediawatch retry --pending` sends accepted items again; outside producers must resend theirs"


def report_losses(system: System, partitions: Sequence[Progress]) -> None:
    """An agent calls it before reading on, since its next commit hides the loss."""
    cases = [
        Case(
            f"{each.topic}[{each.partition}]@{each.done}",
            f"Kafka deleted {each.lost:,} unread messages of {each.topic}[{each.partition}]. "
            + ("Frames are never kept" if each.topic.endswith(".webcam") else REMEDY),
        )
        for each in partitions
        if each.lost
    ]
    with system.database.connection() as transaction:
        report(transaction, system.settings, "messages_lost", cases)
