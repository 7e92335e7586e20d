"""Read a post's time as exports and spreadsheets write it, and refuse to guess."""

import re
from datetime import UTC, date, datetime, time
from email.utils import parsedate_to_datetime
from zoneinfo import ZoneInfo

from schemas.errors import UnreadableError

_UNIX = re.compile(r"(?P<seconds>\d{9,10}(\.\d+)?)|(?P<milliseconds>\d{12,13})(\.0)?")
_MAIL = re.compile(r"[A-Z][a-z]{2},? .* \d\d:\d\d(:\d\d)? ([+-]\d{4}|GMT|UTC?)( \d{4})?")
_MONTH = re.compile(r"(\d{4})-(\d\d)")
_DATED = re.compile(
    r"(?P<date>\d{4}[-./] ?\d\d?[-./] ?\d\d?|\d\d?[-./] ?\d\d?[-./] ?\d{4}"
    r"|(\d\d?[ -][a-z]+[ -]|[a-z]+ \d\d?, )\d{4})\.?"
    r"([T,\s]+(?P<hour>\d\d?)(?P<rest>(:\d\d){1,2}([.,]\d+)?)\s*(?P<half>[AP]M)?"
    r"\s*(?P<zone>Z|UTC|GMT|[+-]\d\d(:?\d\d)?)?)?",
    re.IGNORECASE,
)


def read_time(value: object, zone: ZoneInfo | None, form: str | None) -> datetime:
    """The instant in UTC. `zone` is for times that name none, and `form` is as for `strptime`.

    A date alone is midnight in `zone`, or else in UTC, where reports count days unless they are told a zone.
    """
    try:
        moment = _parse(value, form)
        if not isinstance(moment, datetime):
            return datetime.combine(moment, time(), zone or UTC).astimezone(UTC)
        return (moment if moment.tzinfo else _in_zone(moment, zone)).astimezone(UTC)
    except (ValueError, OverflowError, re.error) as error:
        raise UnreadableError(
            f"the time {str(value)[:40]!r} cannot be read; write it as 2024-01-31T18:00Z, or give its format"
        ) from error


def _parse(value: object, form: str | None) -> datetime | date:
    if isinstance(value, date):
        return value
    text = str(value).strip()
    if form is not None:
        moment = datetime.strptime(text, form)  # noqa: DTZ007 - the caller adds the zone
        return moment if re.search("%[HIXcz]", form) else moment.date()
    if unix := _UNIX.fullmatch(text):
        return datetime.fromtimestamp(float(unix["seconds"] or int(unix["milliseconds"]) / 1000), UTC)
    if mail := _MAIL.fullmatch(text):
        moment = parsedate_to_datetime(text)
        return moment.replace(tzinfo=UTC) if mail[2] == "-0000" else moment
    if dated := _DATED.fullmatch(text):
        day = _date(dated["date"])
        return datetime.combine(day, _clock(dated)) if dated["hour"] else day
    if month := _MONTH.fullmatch(text):
        return date(int(month[1]), int(month[2]), 1)
    return date.fromisoformat(text) if text.isdecimal() else datetime.fromisoformat(text)


def _date(text: str) -> date:
    if month := re.search("[A-Za-z]+", text):
        day, year = re.findall(r"\d+", text)
        form = "%Y %b %d" if len(month[0]) == 3 else "%Y %B %d"
        return datetime.strptime(f"{year} {month[0]} {day}", form).date()  # noqa: DTZ007 - only its date
    first, second, third = map(int, re.findall(r"\d+", text))
    if first > 31:
        return date(first, second, third)
    if first != second and max(first, second) <= 12:
        raise UnreadableError(f"the date {text!r} may have its day or its month first; give its format")
    return date(third, min(first, second), max(first, second))


def _clock(found: re.Match[str]) -> time:
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + 12 * (found["half"].upper() == "PM")
    zone = found["zone"] or ""
    return time.fromisoformat(f"{hour:02}{found['rest']}{'Z' if zone.isalpha() else zone}")


def _in_zone(moment: datetime, zone: ZoneInfo | None) -> datetime:
    if zone is None:
        raise UnreadableError(
            f"the time '{moment}' names no time zone; give the zone, such as Europe/Budapest"
        )
    early, late = (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1))
    if early.utcoffset() != late.utcoffset():
        raise UnreadableError(f"the time '{moment}' falls where the clocks change in {zone}; add its offset")
    return early
