"""Labelled texts, and their windows with a label for each word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from workers.text.heads import BEGINS, CONTINUES, OUTSIDE
from workers.text.passage import Form, Span
from workers.text.windows import Splitter, Window

_MARK = re.compile(r"\[\[([^\[\]]+)\]\]")


@dataclass(frozen=True)
class Sample:
    text: str
    """Tobacco terms are marked [[so]]."""
    sexist: float | None
    """How likely it is to be sexist, where that is known."""
    marked: bool = True
    """Whether all its terms are marked. If not, it teaches nothing about terms."""
    form: Form | None = None
    category: int | None = None
    """EDOS's finer class. Learning it too sharpens the plain verdict."""


@dataclass(frozen=True)
class Lesson:
    sample: Sample
    window: Window
    tags: list[int]
    """For each word: `OUTSIDE` any term, `BEGINS` one or `CONTINUES` one."""


def marks(text: str) -> list[re.Match[str]]:
    return list(_MARK.finditer(text))


def mark(text: str, terms: Iterable[Span]) -> str:
    text = text.replace("[[", "[ ").replace("]]", " ]")
    for start, end in sorted(terms, reverse=True):
        text = f"{text[:start]}[[{text[start:end]}]]{text[end:]}"
    return text


def unmark(text: str) -> tuple[str, list[Span]]:
    """The text as it would be published, and where its terms stand in that."""
    spans = [(found.start() - 4 * n, found.end() - 4 * (n + 1)) for n, found in enumerate(marks(text))]
    return _MARK.sub(r"\1", text), spans


def lessons(samples: Iterable[Sample], splitter: Splitter) -> list[Lesson]:
    """A sexist text that needs several windows is left out, as nothing tells which of them is to blame."""
    found = []
    for sample in samples:
        text, terms = unmark(sample.text)
        windows = splitter.split(text)
        if len(windows) == 1 or not sample.sexist:
            found += [Lesson(sample, window, _tags(window.words, terms)) for window in windows]
    return found


def _tags(words: list[Span], terms: list[Span]) -> list[int]:
    tags = [OUTSIDE] * len(words)
    for start, end in terms:
        inside = [n for n, word in enumerate(words) if word[0] < end and start < word[1]]
        for n in inside:
            tags[n] = BEGINS if n == inside[0] else CONTINUES
    return tags
