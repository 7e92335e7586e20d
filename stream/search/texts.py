"""Find posts and pages by the words in them."""

import math
import re
import unicodedata

from psycopg import Connection

from schemas.errors import UsageError
from schemas.values import storable
from stream.search.hits import Filters, Hit, Match, count_items, describe
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)

MAX_WORDS_CHARACTERS = 500
REACH = 800
"""How many of the latest items are read for one hit. It grows as the square root of the hits wanted."""

_PHRASE = re.compile(r'["“„«]([^"“”„«»]+)["”“»]|([^\s"“”„«»]+)')
_APOSTROPHE = "['’]"
"""Keyboards type the one, and phones and typesetters the other."""


def tidy_words(typed: str) -> str:
    if len(typed) > MAX_WORDS_CHARACTERS:
        raise UsageError(f"a search has at most {MAX_WORDS_CHARACTERS} characters; use fewer words")
    return " ".join(unicodedata.normalize("NFC", storable(typed)).split())


def phrases_of(words: str) -> list[list[str]]:
    """The words of each phrase, longest phrase first. Quotation marks make one of several words."""
    phrases = [(quoted or word).split() for quoted, word in _PHRASE.findall(words)]
    return sorted(filter(None, phrases), key=lambda phrase: -len("".join(phrase)))


def pattern_of(phrase: list[str]) -> str:
    """A regular expression for Python and Postgres alike. A line may break between a phrase's words."""
    return re.sub(_APOSTROPHE, _APOSTROPHE, r"\s+".join(map(re.escape, phrase)))


def containing(connection: Connection, words: str, filters: Filters, count: int, skip: int = 0) -> list[Hit]:
    """The texts that hold every phrase, in any case, latest first.

    Common words are soon met among the latest texts, and rare ones leave little to read in the index.
    Postgres cannot tell which these are, so it is given the two ways in turn.
    """
    if not (phrases := phrases_of(words)):
        return []
    pieces = (piece for phrase in phrases for word in phrase for piece in re.split(_APOSTROPHE, word))
    longest = sorted(pieces, key=len, reverse=True)
    with_trigrams = (_like(word) for word in longest if re.search(r"\w{3}", word))
    wanted = skip + count
    reach = REACH * math.isqrt(wanted)
    asked = filters.parameters | {
        "words": " ".join(longest),
        "likes": list(map(_like, longest)),
        "one": next(with_trigrams, None),
        "other": next(with_trigrams, None),
        "phrases": [pattern_of(phrase) for phrase in phrases if " ".join(phrase) not in longest],
        "wanted": wanted,
        "reach": reach,
    }
    rows = connection.execute(SQL["among_latest"], asked).fetchall()
    with_text = (count_items(connection, each, reach) for each in filters.by_kind(("scan", "post")))
    if len(rows) < wanted and sum(with_text) >= reach:
        rows = connection.execute(SQL["through_index"], asked).fetchall()
    return describe(connection, [Match(*row) for row in rows[skip:]], longest[0])


def _like(word: str) -> str:
    return "%" + re.sub(r"[\\%_]", r"\\\g<0>", word) + "%"


def places(text: str, words: str) -> list[tuple[int, int]]:
    """Where the search's phrases stand in a text."""
    pattern = "|".join(map(pattern_of, phrases_of(words)))
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []
