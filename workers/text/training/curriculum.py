"""How much of each source an epoch holds, and what is kept out of all of them."""

import zlib
from pathlib import Path
from random import Random

from workers.text.training import sexism_corpus
from workers.text.training.noise import code_switched, roughened, surrounded
from workers.text.training.samples import Sample
from workers.text.training.term_corpus import SHIPPED_TERMS, Language, read_languages, variations, vouched


def is_held_out(sample: Sample) -> bool:
    """One written text in ten is never trained on. The text alone decides, so adding more moves none."""
    return zlib.crc32(sample.text.encode()) % 10 == 0


def taught_part(language: Language) -> Language:
    return Language(language.terms, tuple(each for each in language.paragraphs if not is_held_out(each)))


def written(held_out: bool) -> list[Sample]:
    """The model-written texts on sexism. Twins stay together."""
    groups = [*sexism_corpus.twins(), *((each,) for each in sexism_corpus.harmless())]
    return [each for group in groups if is_held_out(group[0]) == held_out for each in group]


class Curriculum:
    def __init__(self, data: Path) -> None:
        self._languages = [taught_part(language) for language in read_languages(SHIPPED_TERMS).values()]
        self._written = vouched(written(held_out=False), self._languages)
        quoted = [
            each for source, *both in sexism_corpus.quotations() if not is_held_out(source) for each in both
        ]
        self._quoted = vouched(quoted, self._languages)
        self._edos = vouched(sexism_corpus.edos(data, "train"), self._languages)
        self._english = [*self._edos, *(each for each in self._written if each.text.isascii())]
        self._lexicons = list(sexism_corpus.lexicon().values())

    def warm_up(self) -> list[Sample]:
        """The written texts alone: they are short and clear, so both heads find their feet quickly."""
        return [*self._written, *(each for language in self._languages for each in language.paragraphs)]

    def epoch(self, number: int) -> list[Sample]:
        """The written texts, the sexist part of EDOS and, by turns, half of its far larger harmless part."""
        random = Random(number)
        terms = [each for language in self._languages for each in variations(language, random, uses=1)]
        ours = [*self._written, *terms]
        harmless = [each for each in ours if not each.sexist]
        samples = [
            *(each for place, each in enumerate(self._edos) if each.sexist or place % 2 == number % 2),
            *ours,
            *random.sample(self._quoted, 300),
            *(surrounded(each, harmless, random) for each in random.sample(self._written, 200)),
            *(
                code_switched(each, random.choice(self._lexicons), random)
                for each in random.sample(self._english, 600)
            ),
        ]
        return [roughened(each, random) for each in samples]
