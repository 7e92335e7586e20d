"""Read title and date from a file's name, by a pattern such as `{title}_{date:%Y-%m-%d}`."""

import re
from datetime import datetime
from pathlib import PurePosixPath
from zoneinfo import ZoneInfo

from schemas.errors import UnreadableError, UsageError
from workers.media.times import read_time

_FIELD = re.compile(r"(\{[^{}]*\}|\*)")
_DIRECTIVES = {
    "%Y": r"\d{4}",
    "%y": r"\d\d",
    **dict.fromkeys(("%m", "%d", "%H", "%M", "%S"), r"\d\d?"),
    **dict.fromkeys(("%b", "%B"), "[a-z]+"),
    "%z": r"(?:Z|[+-]\d\d:?\d\d)",
}


class NamePattern:
    def __init__(self, pattern: str, zone: ZoneInfo | None) -> None:
        self._pattern, self._zone, self._form = pattern, zone, ""
        try:
            self._regex = re.compile("".join(map(self._translate, _FIELD.split(pattern))), re.IGNORECASE)
        except re.error:
            raise UsageError("pattern: {title} and {date} may each stand once") from None
        if "%H" in self._form and "%z" not in self._form and zone is None:
            raise UsageError("pattern: its times name no zone; set time_zone, such as Europe/Rome")

    def read(self, name: PurePosixPath) -> tuple[str | None, datetime | None]:
        """A pattern stands for as many of the path's last parts as it has, with or without the extension."""
        tail = PurePosixPath(*name.parts[-1 - self._pattern.count("/") :])
        found = self._regex.fullmatch(str(tail).removesuffix(tail.suffix)) or self._regex.fullmatch(str(tail))
        if not found:
            raise UnreadableError(f"its name does not fit the pattern {self._pattern}; rename it")
        title, date = map(found.groupdict().get, ("title", "date"))
        return title, read_time(date, self._zone, self._form) if date else None

    def _translate(self, piece: str) -> str:
        if piece == "*":
            return "[^/]*?"
        if piece == "{title}":
            return "(?P<title>[^/]+?)"
        if piece == "{date}" or piece.startswith("{date:"):
            self._form = piece[len("{date:") : -1] or "%Y-%m-%d"
            steps = re.findall("%.|.", self._form)
            if {step for step in steps if "%" in step} - _DIRECTIVES.keys() or not {"%Y", "%y"} & {*steps}:
                raise UsageError(f"pattern: a date needs a year, and may use {' '.join(_DIRECTIVES)}")
            return f"(?P<date>{''.join(_DIRECTIVES.get(step) or re.escape(step) for step in steps)})"
        if {*"{}%"} & {*piece}:
            raise UsageError(f"pattern: {piece} is not known; use {{title}}, {{date:%Y-%m-%d}} and *")
        return re.escape(piece)
