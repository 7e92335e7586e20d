"""From text as people and OCR write it to text as the model reads it, and back."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat

import regex

from schemas.values import storable
from workers.text.passage import Span

_UNTIDY = regex.compile(
    r"""
      (?P<link> (?i: https?:// | \bwww\. ) [!-~]+ | \[URL\] )
    | (?P<handle> (?<![A-Za-z0-9_]) @[A-Za-z0-9_]+ | \[USER\] )
    | (?P<invisible> [\u00ad\u200b\u2060\ufeff]+ | (?<=\p{L}) -\r?\n (?=\p{Ll}) )
    | (?P<hashtag> \#\w+ )
    | (?P<capitals> \p{Lu}{2,} )
    | (?P<spaces> \s{2,} )
    """,
    regex.VERBOSE,
)
_HUMP = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})", regex.VERSION1)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"[{_UNSPACED}]|[[\p{{L}}\p{{N}}]--[{_UNSPACED}]][\w--[{_UNSPACED}]]*", regex.VERSION1)
_SENTENCE_GAP = regex.compile(r"""(?<=[.!?…؟।]["'”’»)]?)\s+|(?<=[。！？])|\n\s*+(?!\p{Ll})""")


@dataclass(frozen=True)
class Cleaned:
    text: str
    origins: Sequence[int]
    """For each character, where it stood in the original."""

    def original(self, span: Span) -> Span:
        return self.origins[span[0]], self.origins[span[1] - 1] + 1


def clean(text: str) -> Cleaned:
    """Drop links, hide handles, part the words of hashtags, lower capitals and mend broken words."""
    text = storable(text)
    pieces: list[str] = []
    origins: list[int] = []

    def put(piece: str, start: int) -> None:
        pieces.append(piece)
        origins.extend(range(start, start + len(piece)))

    def put_instead(piece: str, start: int) -> None:
        pieces.append(piece)
        origins.extend(repeat(start, len(piece)))

    done = 0
    for match in _UNTIDY.finditer(text):
        put(text[done : match.start()], done)
        start, done = match.span()
        if match.lastgroup == "handle":
            put_instead("@user", start)
        elif match.lastgroup == "spaces":
            put_instead("\n" if "\n" in match[0] else " ", start)
        elif match.lastgroup == "capitals":
            put(_lower(match[0]), start)
        elif match.lastgroup == "hashtag":
            for number, word in enumerate(_HUMP.split(match[0])):
                put_instead("_" if number else "", start)
                put(_lower(word), start)
                start += len(word)
    put(text[done:], done)
    return Cleaned("".join(pieces), origins)


def _lower(text: str) -> str:
    return text.replace("İ", "I").lower()  # İ alone would become two characters


def words(text: str) -> list[Span]:
    """Runs of letters and digits. In scripts that use no spaces, each character is a word."""
    return [match.span() for match in _WORD.finditer(text)]


def sentences(text: str) -> list[Span]:
    """A line break ends a sentence too, unless a small letter follows, as it does in wrapped lines."""
    edges = [0, *(edge for gap in _SENTENCE_GAP.finditer(text) for edge in gap.span()), len(text)]
    return [(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True) if start < end]
