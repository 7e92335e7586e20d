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
