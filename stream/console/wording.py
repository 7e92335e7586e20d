"""How pages say things."""

from datetime import UTC, datetime
from typing import NamedTuple
from urllib.parse import urlencode


class TaskWords(NamedTuple):
    name: str
    question: str
    yes: str
    no: str


TASKS = {
    "smoking": TaskWords("Smoking", "Does this show smoking?", "Yes, smoking", "No smoking"),
    "sexism": TaskWords("Sexism", "Is this sexist?", "Yes, sexist", "Not sexist"),
    "tobacco_term": TaskWords("Tobacco term", "Does this name tobacco?", "Yes, tobacco", "Not tobacco"),
    "advert": TaskWords("Advert", "Is this page an advert?", "Yes, an advert", "Not an advert"),
}
KINDS = {"scan": "Page", "post": "Post", "segment": "Video", "webcam": "Webcam sample"}


def task_words(task: str) -> TaskWords:
    """A saved search goes by its name."""
    name = task.removeprefix("search:").replace("-", " ").replace("_", " ")
    return TASKS.get(task) or TaskWords(name.capitalize(), f"Does this show {name}?", "Yes, it does", "No")


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith(".") else ".")


def number(count: float) -> str:
    return f"{count:,.0f}"


def clock(seconds: float) -> str:
    minutes, second = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"


def day(moment: datetime) -> str:
    return f"{moment.astimezone(UTC):%-d %b %Y}"


def day_and_time(moment: datetime) -> str:
    return f"{day(moment)}, {moment.astimezone(UTC):%H:%M:%S} UTC"


def age(moment: datetime) -> str:
    seconds = max(0, (datetime.now(UTC) - moment).total_seconds())
    for length, unit in ((86_400, "days"), (3_600, "h"), (60, "min")):
        if seconds >= 2 * length:
            return f"{seconds // length:.0f} {unit}"
    return f"{seconds:.0f} s"


def link(path: str, *given: dict[str, object], **more: object) -> str:
    """A path with a query, without the values that are unset."""
    merged = {key: value for values in (*given, more) for key, value in values.items()}
    query = urlencode({key: value for key, value in merged.items() if _is_set(value)})
    return f"{path}?{query}" if query else path


def _is_set(value: object) -> bool:
    return value is not None and value is not False and value != ""
