"""A window as the one vector that is stored, for lessons to learn from."""

from zlib import crc32

import numpy as np

from workers.learning.ground import STYLE_WIDTH
from workers.picture import Vectors
from workers.text.windows import Window

_SHARES = np.array([1, 0.35, 0.3], np.float32)
"""Of early states, last states and letters. The early ones vary least, so the three count about alike."""
_RUN = 4


def topic(window: Window, words: Vectors) -> Vectors:
    """Its style, from early states alone, and then what it says.

    Runs of letters tell what the network cannot, in a language or a spelling that it hardly knows.
    """
    early, last = np.split(words.sum(axis=0), 2)
    letters, marked = np.zeros_like(early), [f"<{word}>" for word in window.spellings]
    runs = (word[start : start + _RUN] for word in marked for start in range(max(len(word) - _RUN + 1, 1)))
    for run in {crc32(run.encode()) for run in runs}:
        letters[run % len(letters)] += 1 if run >> 31 else -1
    content = _SHARES @ np.array([_unit(early), _unit(last), _unit(letters)])
    return _unit(np.append(_unit(early[:: len(early) // STYLE_WIDTH]), _unit(content)))


def _unit(vector: Vectors) -> Vectors:
    return vector / (np.linalg.norm(vector) or 1)
