"""Alerts about the system itself. A trouble raises one when it begins, and may again once it has ended."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import uuid4

from psycopg import Connection

from schemas.alerts import TOPIC, Alert, Trouble
from schemas.settings import Settings
from stream import console
from stream.alerts.register import Notice, register
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Case:
    subject: str
    summary: str
    feed: str | None = None


def report(transaction: Connection, settings: Settings, trouble: Trouble, cases: Sequence[Case]) -> None:
    """Take these as all the cases of this trouble that this machine sees now."""
    present = {"type": trouble, "subjects": [case.subject for case in cases]}
    begun = {subject for (subject,) in transaction.execute(SQL["note_present"], present)}
    new = [case for case in cases if case.subject in begun]
    for case in new:
        log.warning("%s", case.summary)
    register(transaction, [_notice(settings, trouble, case) for case in new])


def _notice(settings: Settings, trouble: Trouble, case: Case) -> Notice:
    rules = [rule for rule in settings.alerts.rules.values() if rule.troubles and rule.covers(case.feed)]
    alert = Alert(
        id=uuid4(),
        type=trouble,
        summary=case.summary,
        raised_at=datetime.now(UTC),
        link=f"{console.address(settings)}/",
        feed=case.feed,
    )
    return Notice(alert, {TOPIC}.union(*map(settings.alerts.receivers_of, rules)))
