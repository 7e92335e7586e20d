"""The ways in which real text differs from tidy samples."""

import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from random import Random

import regex

from workers.text.training.samples import Sample

_LOOK_ALIKES = {"o": "0", "i": "1l", "l": "1I", "e": "c3", "a": "o4", "s": "5", "m": "n", "t": "f", "u": "v"}


def roughened(sample: Sample, random: Random) -> Sample:
    text = sample.text
    for chance, roughen in _ROUGHENINGS:
        if random.random() < chance:
            text = roughen(text, random)
    return replace(sample, text=text)


def surrounded(sample: Sample, harmless: Sequence[Sample], random: Random) -> Sample:
    """The sample among harmless ones, as a slogan stands among the small print of a page."""
    parts = [sample, *random.choices(harmless, k=random.randint(1, 3))]
    random.shuffle(parts)
    text = random.choice(" \n").join(part.text for part in parts)
    return replace(sample, text=text, marked=all(part.marked for part in parts))


def code_switched(sample: Sample, lexicon: Mapping[str, str], random: Random) -> Sample:
    """Most known words put into another language, so that what English teaches carries over to it."""

    def translated(word: regex.Match[str]) -> str:
        return lexicon.get(word[0].lower(), word[0]) if random.random() < 0.8 else word[0]

    return replace(sample, text=regex.sub(r"[\w']+", translated, sample.text))


def _misread(text: str, random: Random) -> str:
    """Letters confused, lost, doubled or parted, as by OCR or a hasty thumb."""

    def slip(letter: regex.Match[str]) -> str:
        if random.random() > 0.03:
            return letter[0]
        alike = random.choice(_LOOK_ALIKES.get(letter[0], letter[0]))
        return random.choice([alike, alike, "", letter[0] * 2])

    return regex.sub(r"(?<=\p{Latin})\p{Latin}", slip, text)


def _without_accents(text: str, _: Random) -> str:
    bare = regex.sub(r"(?<=\p{Latin})\p{Mn}+", "", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", bare)


def _as_a_post(text: str, random: Random) -> str:
    return random.choice(["@user ", "RT @user: ", "@user @user ", '"', ""]) + text.rstrip(".")


_ROUGHENINGS: tuple[tuple[float, Callable[[str, Random], str]], ...] = (
    (0.10, lambda text, _: text.lower()),
    (0.04, lambda text, _: text.title()),
    (0.04, lambda text, _: text.upper()),
    (0.08, lambda text, _: regex.sub(r"[.,!?:;]", "", text)),
    (0.06, _without_accents),
    (0.12, _misread),
    (0.10, _as_a_post),
)
