"""Hold new flags against the rules: one alert for an incident, and one for each task on a page or post.

A saved detector has no incidents, so in video it raises one for each minute in which it matches.
"""

from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID, uuid5

from psycopg import Connection
from psycopg.rows import class_row

from schemas.alerts import Alert, Rule
from schemas.settings import Settings
from stream import console
from stream.alerts.register import Notice, register
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

HEADLINES = {
    "advert": "An advert",
    "sexism": "Possible sexism",
    "smoking": "Smoking",
    "tobacco_term": "A tobacco term",
}


@dataclass(frozen=True)
class Finding:
    task: str
    feed: str
    item: UUID
    score: float
    at: datetime | None
    incident: int | None
    smoking_s: float | None
    evidence_s: float | None
    alerted: UUID | None
    """The alert that the incident raised when it was shorter, or that stands for the minute."""

    def meets(self, rule: Rule) -> bool:
        long_enough = self.smoking_s is None or self.smoking_s >= rule.min_seconds
        return (
            rule.covers(self.feed)
            and any(task in rule.tasks for task in (self.task, self.task.partition(":")[0]))
            and self.score >= rule.min_score
            and long_enough
        )


def raise_alerts(transaction: Connection, settings: Settings) -> None:
    """Call it after flags are committed. Any process may, and each flag is taken once."""
    if transaction.execute(SQL["any_waiting"]).fetchone() == (False,):
        return
    transaction.execute(SQL["take_turn"])
    notices = []
    address = console.address(settings)
    for finding in transaction.cursor(row_factory=class_row(Finding)).execute(SQL["take_findings"]):
        if rules := list(filter(finding.meets, settings.alerts.rules.values())):
            receivers = set().union(*map(settings.alerts.receivers_of, rules))
            notices.append(Notice(_alert(finding, address), receivers, finding.incident))
    register(transaction, notices)


def _alert(finding: Finding, address: str) -> Alert:
    headline = HEADLINES.get(finding.task) or f"A match for {finding.task.removeprefix('search:')}"
    when = f" at {finding.at:%F %T} UTC" if finding.at else ""
    second = "" if finding.evidence_s is None else f"?t={finding.evidence_s:.0f}"
    return Alert(
        id=finding.alerted or uuid5(finding.item, f"{finding.task}{second}"),
        type=finding.task,
        summary=f"{headline} in {finding.feed}{when}, score {finding.score:.2f}",
        raised_at=datetime.now(UTC),
        link=f"{address}/items/{finding.item}{second}",
        feed=finding.feed,
        item=finding.item,
        score=finding.score,
        at=finding.at,
        incident=finding.incident,
        smoking_s=finding.smoking_s,
    )
