"""Hashed cues from the letters of a text. A weight for each steadies the network where it has seen little."""

from collections.abc import Iterable
from zlib import crc32

from workers.text.windows import Window

BUCKETS = 2**18
EVERY_WORD = ""
"""The cue that serves as the intercept. Its hash is 0."""
_REACH = 10
_MISREAD = str.maketrans("01", "oi")

Cues = list[int]


def wording(window: Window) -> Cues:
    """Which words and tokens a window has."""
    return _hashed([*window.spellings, *(f"#{token}" for token in window.tokens)])


def spellings(window: Window) -> list[Cues]:
    """For each word: itself, its runs of letters, and its start paired with each word near it."""
    return [
        _hashed(
            [
                EVERY_WORD,
                f"={word}",
                *_runs(f"<{word[:30]}>"),
                *(
                    f"{word[:4]} {near}"
                    for near in window.spellings[max(0, place - _REACH) : place + _REACH + 1]
                ),
            ]
        )
        for place, word in enumerate(map(_mended, window.spellings))
    ]


def _mended(word: str) -> str:
    return word.translate(_MISREAD) if word[0].isalpha() else word


def _runs(word: str) -> list[str]:
    return [word[start : start + length] for length in (4, 5, 6) for start in range(len(word) - length + 1)]


def _hashed(cues: Iterable[str]) -> Cues:
    return sorted({crc32(cue.encode()) % BUCKETS for cue in cues})
