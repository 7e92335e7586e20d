"""Hashed cues from the letters of a text. A weight for each steadies the network where it has seen little."""

import tomllib
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import product
from pathlib import Path
from zlib import crc32

from workers.text.windows import Window

SUBJECTS = Path(__file__).parents[1] / "smoking" / "terms" / "data" / "subjects.toml"
BUCKETS = 2**18
EVERY_WORD = ""
"""The cue that serves as the intercept. Its hash is 0."""
_REACH = 10
_NEIGHBOURS = (-1, 1, 2)
_MISREAD = str.maketrans("01", "oi", "_")

Cues = list[int]


def wording(window: Window) -> Cues:
    """Which words and tokens a window has."""
    return _hashed([*window.spellings, *(f"#{token}" for token in window.tokens)])


@lru_cache(2**14)
def spelling(word: str) -> Cues:
    """The word itself, and its runs of letters."""
    word = _mended(word)
    return _hashed([EVERY_WORD, f"={word}", *_runs(f"<{word[:30]}>")])


def company(window: Window, place: int) -> Cues:
    """A word's start, paired with its neighbours, the words near it and the subjects of the window."""
    words = dict(enumerate(window.spellings, -place))
    near = [word for step, word in words.items() if abs(step) <= _REACH]
    subjects = [subject for word in window.spellings for subject in _subjects_of(word)]
    neighbours = [
        f"{step} {each}"
        for step in _NEIGHBOURS
        for each in (words.get(step, ""), *_subjects_of(words.get(step, "")))
    ]
    start = _mended(words[0])[:4]
    return _hashed(f"{start} {each}" for each in (*near, *subjects, *neighbours))


def _subjects_of(word: str) -> list[str]:
    return [subject for part in word.split("_") for subject in _subjects().get(part, ())]


@cache
def _subjects() -> dict[str, list[str]]:
    by_word = defaultdict(list)
    for subject, words in tomllib.loads(SUBJECTS.read_text("utf-8")).items():
        for word, ending in product(words.split(), ("", "s", "es", "ed", "ing")):
            by_word[word + ending].append(f"<{subject}>")
    return by_word


def _mended(word: str) -> str:
    """With the parts of a hashtag joined again."""
    return word.translate(_MISREAD) if word[0].isalpha() else word


def _runs(word: str) -> list[str]:
    return [word[start : start + length] for length in (4, 5, 6) for start in range(len(word) - length + 1)]


def _hashed(cues: Iterable[str]) -> Cues:
    return sorted({crc32(cue.encode()) % BUCKETS for cue in cues})
