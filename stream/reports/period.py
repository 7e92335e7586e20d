"""The days that a report covers, in the reader's time zone."""

import re
from calendar import monthrange
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from schemas.errors import UsageError

MOST_YEARS = 300

_NAME = re.compile(r"(?P<year>[12]\d{3})(-?Q(?P<quarter>[1-4])|-(?P<month>\d\d?)(-(?P<day>\d\d?))?)?", re.I)


@dataclass(frozen=True)
class Period:
    """Both ends are included. An open end reaches as far as the record does."""

    first: date | None
    last: date | None
    zone: ZoneInfo

    def days(self, earliest: datetime, latest: datetime) -> list[date]:
        """Each of its days, given how far the record reaches."""
        first = self.first or min(earliest.astimezone(self.zone).date(), self.last or date.max)
        last = self.last or max(latest.astimezone(self.zone).date(), first)
        if last < first:
            raise UsageError(f"the period ends on {last}, before it starts on {first}; swap its ends")
        if last.year - first.year > MOST_YEARS:
            raise UsageError(f"{first} to {last} is more than {MOST_YEARS} years; name a shorter period")
        return [first + timedelta(days) for days in range((last - first).days + 1)]

    def start_of(self, day: date) -> datetime:
        """The day's first instant, also where the clocks skip midnight or pass it twice."""
        return datetime.combine(day, time(), self.zone).astimezone(UTC)


def read_period(first: str | None, last: str | None, zone: str) -> Period:
    """Each end is a year, a quarter, a month or a day."""
    return Period(_bounds(first)[0] if first else None, _bounds(last)[1] if last else None, _zone(zone))


def _bounds(name: str) -> tuple[date, date]:
    fault = UsageError(f"{name[:40]!r} is no period; write it as 2026, 2026-Q1, 2026-03 or 2026-03-01")
    if not (found := _NAME.fullmatch(name.strip())):
        raise fault
    year, months = int(found["year"]), (1, 12)
    if found["quarter"]:
        months = 3 * int(found["quarter"]) - 2, 3 * int(found["quarter"])
    elif found["month"]:
        months = int(found["month"]), int(found["month"])
    try:
        first = date(year, months[0], int(found["day"] or 1))
    except ValueError:
        raise fault from None
    return first, first if found["day"] else date(year, months[1], monthrange(year, months[1])[1])


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name.strip())
    except (KeyError, ValueError, OSError):
        raise UsageError(f"{name[:40]!r} is no time zone; name one such as Europe/Rome or UTC") from None
