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
REACH = 3_000
"""How many of the latest items are read first."""
RARE_SHARE = 0.001
"""Below this, the index is the shorter way to one hit. It grows as the square root of the hits wanted."""

_TRIGRAM = re.compile(r"\w{3}")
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
    words = ("|".join(dict.fromkeys(map(re.escape, (word, *_spellings(word))))) for word in phrase)
    return re.sub(_APOSTROPHE, _APOSTROPHE, r"\s+".join(f"(?:{word})" for word in words))


def _spellings(word: str) -> list[str]:
    """A text keeps its accents as they came: composed with their letters, or after them."""
    return [unicodedata.normalize("NFC", word), unicodedata.normalize("NFD", word)]


def containing(connection: Connection, words: str, filters: Filters, count: int, skip: int = 0) -> list[Hit]:
    """The texts that hold every phrase, in any case, latest first.

    Common words are soon met among the latest texts, and rare ones leave little to read in the index.
    Postgres cannot tell which these are, so their share of the latest texts decides.
    """
    if not (phrases := phrases_of(words)):
        return []
    wanted, reach = skip + count, REACH
    asked = filters.parameters | _conditions(phrases) | {"wanted": wanted}
    while len(rows := connection.execute(SQL["among_latest"], asked | {"reach": reach}).fetchall()) < wanted:
        if sum(count_items(connection, each, reach) for each in filters.by_kind(("scan", "post"))) < reach:
            break
        if (share := len(rows) / reach) < RARE_SHARE * math.sqrt(wanted):
            rows = connection.execute(SQL["through_index"], asked).fetchall()
            break
        reach = round(2 * wanted / share)
    return describe(connection, [Match(*row) for row in rows[skip:]], _pieces(phrases)[0])


def _conditions(phrases: list[list[str]]) -> dict[str, object]:
    """The arguments of `record.texts_holding`. In some scripts, only LIKE finds a word's trigrams."""
    word = next(filter(_TRIGRAM.search, _pieces(phrases)), None)
    others = [phrase for phrase in phrases if phrase != [word]]
    indexed = [phrase for phrase in others if _TRIGRAM.search(" ".join(phrase))][:3]
    return {
        "word": word and ["%" + re.sub(r"[\\%_]", r"\\\g<0>", each) + "%" for each in _spellings(word)],
        "patterns": list(map(pattern_of, indexed)),
        "more_patterns": [pattern_of(phrase) for phrase in others if phrase not in indexed],
        "words": " ".join(_pieces(phrases)),
    }


def _pieces(phrases: list[list[str]]) -> list[str]:
    """What a text must hold letter for letter, longest first."""
    pieces = (piece for phrase in phrases for word in phrase for piece in re.split(_APOSTROPHE, word))
    return sorted(pieces, key=len, reverse=True)


def places(text: str, words: str) -> list[tuple[int, int]]:
    """Where the search's phrases stand in a text."""
    pattern = "|".join(map(pattern_of, phrases_of(words)))
    return [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if pattern else []
