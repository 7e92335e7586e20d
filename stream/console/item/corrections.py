"""Turn a reviewer's correction into answers for the record."""

import re
from typing import cast

from psycopg import Connection

from schemas.errors import UsageError
from schemas.values import Task
from stream.console.item import dossier
from stream.console.item.stretches import Stretch, outside
from stream.search.texts import pattern_of
from stream.store.reviews import Answer

_CLOCK = re.compile(r"(?:(?:(\d{1,2}):)?(\d{1,4}):)?(\d{1,6}(?:[.,]\d{1,6})?)")


def seconds_between(start: str, end: str, duration_s: float) -> Stretch:
    first, last = _seconds(start), _seconds(end)
    # The page shows whole seconds, so the video's end may have been rounded either way.
    last = duration_s if abs(last - duration_s) <= 0.5 else last
    if not first < last <= duration_s:
        raise UsageError(f"the stretch must start before it ends, within the video's {duration_s:g} seconds")
    return Stretch(first, last)


def words_in(text: str, words: str, near: float) -> Stretch:
    """Where the words stand in the text. Of several places, the one that starts nearest to `near`."""
    found = re.finditer(pattern_of(words.split()), text, re.IGNORECASE) if words.strip() else iter(())
    if not (match := min(found, key=lambda match: abs(match.start() - near), default=None)):
        raise UsageError("those words are not in the text; type them as they stand there, or select them")
    return Stretch(*match.span())


def moved(
    connection: Connection, facts: dossier.Facts, task: str, old: Stretch | None, new: Stretch | None
) -> list[Answer]:
    """The thing is present in `new`, and absent in the rest of `old`."""
    flagged = dossier.flagged_stretches(connection, facts.item, task)
    model = dossier.model_of(connection, facts.item, task)
    absent = outside(old, [new] if new else []) if old else []
    answers = []
    for span, present in [(span, False) for span in absent] + ([(new, True)] if new else []):
        passed = outside(span, flagged)
        answers += [
            Answer(facts.item, cast(Task, task), present, was_flagged, model, piece.start, piece.end)
            for pieces, was_flagged in ((outside(span, passed), True), (passed, False))
            for piece in pieces
        ]
    return answers


def _seconds(typed: str) -> float:
    if not (match := _CLOCK.fullmatch(typed.strip())):
        raise UsageError("write a time as seconds, minutes:seconds or hours:minutes:seconds, such as 1:05")
    hours, minutes, seconds = (float(number.replace(",", ".")) for number in match.groups("0"))
    return hours * 3600 + minutes * 60 + seconds
