"""How large a picture may be, and how far it is reduced."""

from schemas.errors import UnreadableError
from schemas.limits import MAX_PIXELS

_LONGEST_SHAPE = 8
"""A long side is at most this many times the short side asked for, so that a strip cannot fill the memory."""


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise too_many_pixels()


def too_many_pixels() -> UnreadableError:
    return UnreadableError(f"more than {MAX_PIXELS // 10**6} million pixels; save it at a lower resolution")


def scale_to(side: int, width: float, height: float) -> float:
    """The factor that brings the short side to `side`."""
    return min(side / min(width, height), side * _LONGEST_SHAPE / max(width, height))


def reduced(side: int | None, width: float, height: float) -> tuple[int, int]:
    """The size with a short side of at most `side`."""
    scale = 1 if side is None else min(1, scale_to(side, width, height))
    return max(1, round(width * scale)), max(1, round(height * scale))
