"""Flags over time."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal, NamedTuple

from psycopg import Connection

from stream.console.wording import TASKS
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

PeriodName = Literal["day", "month", "year"]


class Period(NamedTuple):
    name: str
    step: timedelta
    steps: int
    label: str
    """The format of a step's start."""


PERIODS: dict[PeriodName, Period] = {
    "day": Period("24 hours", timedelta(hours=1), 24, "%H:%M UTC"),
    "month": Period("30 days", timedelta(days=1), 30, "%-d %b"),
    "year": Period("52 weeks", timedelta(weeks=1), 52, "%-d %b %Y"),
}

_A_MONDAY = datetime(2001, 1, 1, tzinfo=UTC)


@dataclass(frozen=True)
class Trends:
    labels: list[str]
    counts: dict[str, list[int]]
    """For each task, the flagged items of each step, by when they were received."""


def trends(connection: Connection, period: Period) -> Trends:
    first = (datetime.now(UTC) - _A_MONDAY) // period.step - period.steps + 1
    starts = [_A_MONDAY + (first + step) * period.step for step in range(period.steps)]
    asked = {"starts": starts, "step": period.step}
    counts = {
        task: [count for (count,) in connection.execute(SQL["counts"], asked | {"task": task})]
        for task in flagged_tasks(connection)
    }
    return Trends([start.strftime(period.label) for start in starts], counts)


def flagged_tasks(connection: Connection) -> list[str]:
    """The built-in tasks, and the saved searches that run or have flagged something."""
    return list(dict.fromkeys([*TASKS, *(task for (task,) in connection.execute(SQL["tasks"]))]))
