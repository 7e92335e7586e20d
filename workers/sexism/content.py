"""What the sexism detectors read."""

from collections.abc import Sequence
from dataclasses import dataclass

from workers.picture import Picture
from workers.text import Passage


@dataclass(frozen=True)
class Content:
    """An advert page or a post. Either part may be empty."""

    pictures: Sequence[Picture]
    passages: Sequence[Passage]

    @property
    def written(self) -> list[Passage]:
        """The passages that say something: a post without words has no text, rather than a harmless one."""
        return [passage for passage in self.passages if passage.text.strip()]
