"""Joining the lines that OCR finds into paragraphs."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

_HYPHENATED = re.compile(r"[^\W\d]-$")


@dataclass(frozen=True)
class Line:
    text: str
    left: float
    top: float
    right: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2


def paragraphs(lines: Iterable[Line]) -> list[str]:
    """Join lines so that sentences are whole and columns do not mix, and list them from the top down."""
    rows = map(_as_row, _chains(sorted(lines, key=lambda line: line.left), _is_next_word))
    return [_as_text(chain) for chain in _chains(sorted(rows, key=lambda row: row.middle), _is_next_row)]


def _chains(lines: Iterable[Line], follows: Callable[[Line, Line], bool]) -> list[list[Line]]:
    chains: list[list[Line]] = []
    for line in lines:
        if chain := next((chain for chain in reversed(chains) if follows(chain[-1], line)), None):
            chain.append(line)
        else:
            chains.append([line])
    return chains


def _is_next_word(last: Line, line: Line) -> bool:
    height = min(last.height, line.height)
    return abs(line.middle - last.middle) < height / 3 and -height < line.left - last.right < height / 3


def _is_next_row(last: Line, line: Line) -> bool:
    low, high = sorted((last.height, line.height))
    in_one_column = line.left < last.right and last.left < line.right
    return in_one_column and high < 2 * low and line.top - last.bottom < 0.7 * low


def _as_row(words: list[Line]) -> Line:
    first, last = words[0], words[-1]
    return Line(" ".join(word.text for word in words), first.left, first.top, last.right, first.bottom)


def _as_text(rows: list[Line]) -> str:
    text = rows[0].text
    for row in rows[1:]:
        broken_word = _HYPHENATED.match(text[-2:]) and row.text[0].islower()
        text = text[:-1] + row.text if broken_word else f"{text} {row.text}"
    return text
