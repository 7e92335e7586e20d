"""What terms are learnt from: for each language a dictionary, and paragraphs that use it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from schemas.errors import UsageError
from workers.text.cleaning import words
from workers.text.training.samples import Sample, marks, unmark

SHIPPED_TERMS = Path(__file__).parents[2] / "smoking" / "terms" / "data"


@dataclass(frozen=True)
class Language:
    terms: tuple[str, ...]
    paragraphs: tuple[Sample, ...]


def read_languages(folder: Path) -> dict[str, Language]:
    """Every `LANG.terms.txt` and `LANG.paragraphs.txt` in the folder. Either may stand without the other."""
    paths = [*folder.glob("*.terms.txt"), *folder.glob("*.paragraphs.txt")]
    if not paths:
        raise UsageError(f"{folder}: holds no LANG.terms.txt or LANG.paragraphs.txt; see docs/add-terms.md")
    return {
        name: Language(_terms(folder / f"{name}.terms.txt"), _paragraphs(folder / f"{name}.paragraphs.txt"))
        for name in sorted({path.name.split(".")[0] for path in paths})
    }


def _lines(path: Path) -> list[str]:
    try:
        return [line.strip() for line in path.read_text("utf-8-sig").split("\n")] if path.exists() else []
    except UnicodeDecodeError as error:
        raise UsageError(f"{path}: is not UTF-8; save it as that") from error


def _terms(path: Path) -> tuple[str, ...]:
    return tuple(line for line in _lines(path) if line and not line.startswith("#"))


def _paragraphs(path: Path) -> tuple[Sample, ...]:
    lines = _lines(path)
    for number, line in enumerate(lines, 1):
        if not line.count("[[") == line.count("]]") == len(marks(line)):
            raise UsageError(f"{path}, line {number}: a mark is not closed; mark each term [[so]]")
    return tuple(Sample(line, sexist=0) for line in lines if line and not line.startswith("# "))


def variations(language: Language, random: Random, uses: int) -> list[Sample]:
    """The paragraphs, then each term put into some of them, then ordinary words put into others.

    The ordinary words show that standing where a term could stand does not make a word one.
    """
    hosts = [paragraph for paragraph in language.paragraphs if marks(paragraph.text)]
    if not hosts:
        return list(language.paragraphs)
    ordinary = ordinary_words(language.paragraphs)
    decoys = sorted(word for word in ordinary - {term.lower() for term in language.terms} if len(word) > 3)
    return [
        *language.paragraphs,
        *(with_term(random.choice(hosts), term, random) for term in unambiguous_terms(language) * uses),
        *(
            with_word(host, random.choice(decoys), random)
            for host in hosts
            if decoys and random.random() < 1 / 3
        ),
    ]


def unambiguous_terms(language: Language) -> list[str]:
    """A term that the paragraphs also use in another sense needs their context, and is left out."""
    ordinary = ordinary_words(language.paragraphs)
    return [term for term in language.terms if term.lower() not in ordinary]


def ordinary_words(paragraphs: Iterable[Sample]) -> set[str]:
    found = set()
    for paragraph in paragraphs:
        text, terms = unmark(paragraph.text)
        for start, end in words(text):
            if not any(low < end and start < high for low, high in terms):
                found.add(text[start:end].lower())
    return found


def with_term(host: Sample, term: str, random: Random) -> Sample:
    return with_word(host, f"[[{term}]]", random)


def with_word(host: Sample, word: str, random: Random) -> Sample:
    mark = random.choice(marks(host.text))
    return replace(host, text=host.text[: mark.start()] + word + host.text[mark.end() :])


def vouched(samples: Iterable[Sample], languages: Iterable[Language]) -> list[Sample]:
    """Let texts that were gathered for another task show what is no term, unless one may hide in them."""
    terms = {term.lower() for language in languages for term in language.terms} | {"smok", "cig", "vap", "烟"}

    def doubtful(text: str) -> bool:
        found = (text[start:end] for start, end in words(text))
        return any(word in terms or any(word[:n] in terms for n in range(3, len(word))) for word in found)

    return [replace(sample, marked=not doubtful(sample.text.lower())) for sample in samples]
