"""Alerts about the system itself. A trouble raises one when it begins, and may again once it has ended."""

from collections.abc import Iterator, Mapping, Sequence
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


@dataclass(frozen=True)
class Case:
    subject: str
    summary: str
    feed: str | None = None


def report(transaction: Connection, settings: Settings, trouble: Trouble, cases: Sequence[Case]) -> None:
    """Take these as all the present cases of this trouble."""
    present = {"type": trouble, "subjects": [case.subject for case in cases]}
    begun = {subject for (subject,) in transaction.execute(SQL["note_present"], present)}
    register(transaction, [_notice(settings, trouble, case) for case in cases if case.subject in begun])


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


class LagWatch:
    """A backlog that shrinks is no trouble, however long. One that stands still or grows is."""

    def __init__(self, patience_s: float) -> None:
        self._patience_s = patience_s
        self._marks: dict[str, tuple[float, int]] = {}
        self._troubled: set[str] = set()

    def cases(self, lags: Mapping[str, int], now: float) -> Iterator[Case]:
        for topic, lag in lags.items():
            since, marked = self._marks.setdefault(topic, (now, lag))
            if not lag or not marked or now - since >= self._patience_s:
                self._marks[topic] = now, lag
                if lag >= marked > 0:
                    self._troubled.add(topic)
                else:
                    self._troubled.discard(topic)
            if topic in self._troubled:
                yield Case(topic, f"The agents of {topic} are {lag:,} messages behind and not catching up")
