"""The figures behind a channel's chart. The template draws them."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date

from stream.reports.report import Row

MOST_COLUMNS = 125

_STEPS = {"day": "{0.day} {0:%b}", "month": "{0:%b %Y}", "year": "{0.year}"}


@dataclass(frozen=True)
class Column:
    label: str
    intervals: int
    analysed: float
    """Its share of the column's time."""
    missed: float


@dataclass(frozen=True)
class Timeline:
    step: str
    columns: list[Column]

    @property
    def top(self) -> int:
        """A round, even number above every column."""
        most = max(2, *(column.intervals for column in self.columns))
        unit: int = 10 ** int(math.log10(most))
        return next(top for step in (1, 2, 3, 4, 6, 8, 10) if (top := step * unit) >= most and top % 2 == 0)


def timeline(days: Sequence[date], rows: Iterable[Row]) -> Timeline:
    """One channel's rows of `smoking_by_day`, in the finest steps that fit across a page."""
    step = "day" if len(days) <= MOST_COLUMNS else "month" if len(days) <= 30 * MOST_COLUMNS else "year"
    by_day = {row["day"]: row for row in rows}
    groups: dict[str, list[date]] = defaultdict(list)
    for day in days:
        groups[_STEPS[step].format(day)].append(day)
    return Timeline(step, [_column(label, group, by_day) for label, group in groups.items()])


def _column(label: str, days: Sequence[date], by_day: dict[date, Row]) -> Column:
    rows = [by_day[day] for day in days if day in by_day]
    intervals, analysed, missed, unwatched = (
        sum(row[key] for row in rows)
        for key in ("smoking_intervals", "hours_analysed", "hours_missed", "hours_unwatched")
    )
    hours = analysed + missed + unwatched + 24 * (len(days) - len(rows))
    return Column(label, intervals, analysed / hours, missed / hours)
