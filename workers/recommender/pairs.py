"""Read the pair of frames in a message."""

from cachetools import TTLCache

from schemas.messages import Inline
from workers.media import pictures
from workers.recommender.reactions import FRAME_SIDE, Look, ReactionReader
from workers.recommender.running import Reaction


class PairReader:
    """A frame comes again as the next message's previous one. Remembering it halves the work, and no more."""

    def __init__(self, reader: ReactionReader) -> None:
        self._reader = reader
        self._recent: TTLCache[str, Look | str] = TTLCache(maxsize=1_000, ttl=5)

    def react(self, frame: Inline, previous: Inline | None) -> Reaction | str:
        """The reaction, or why there is none."""
        before = (self._recent.pop(previous.sha256, None) or self._look(previous)) if previous else None
        self._recent[frame.sha256] = look = self._look(frame)
        return look if isinstance(look, str) else self._reader.react(look, before)

    def _look(self, frame: Inline) -> Look | str:
        return self._reader.look(pictures.read_page(frame.data, 1, FRAME_SIDE))
