"""What the sexism detectors read."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from workers.picture import Picture
from workers.text import Passage
from workers.text.cleaning import words

HEADLINE_WORDS = range(3, 31)
_BLOCK_END = regex.compile(r"\n\s*+(?!\p{Ll})")  # a wrapped line goes on with a small letter


@dataclass(frozen=True)
class Content:
    """An advert page or a post. Either part may be empty."""

    pictures: Sequence[Picture]
    passages: Sequence[Passage]

    @property
    def written(self) -> list[Passage]:
        """The passages that say something: a post without words has no text, rather than a harmless one."""
        return [passage for passage in self.passages if passage.text.strip()]

    @property
    def headlines(self) -> list[Passage]:
        """The short blocks of print. People read each alone, and the rest of the copy would drown it."""
        texts = [passage.text for passage in self.passages] if self.pictures else []
        blocks = (block for text in texts for block in _BLOCK_END.split(text) if block != text)
        return [Passage(block) for block in blocks if len(words(block)) in HEADLINE_WORDS]
