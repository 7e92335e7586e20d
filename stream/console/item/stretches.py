"""Stretches of seconds or characters, as the model flagged them and reviewers then left them."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

State = Literal["flagged", "confirmed", "overturned", "added"]


@dataclass(frozen=True, order=True)
class Stretch:
    start: float
    end: float
    state: State = "flagged"


def reviewed(
    flagged: Iterable[Stretch], answers: Iterable[tuple[float | None, float | None, bool]]
) -> list[Stretch]:
    """Lay each answer (start, end, present) over those before it. One with no ends adds no stretch."""
    stretches = sorted(flagged)
    for start, end, present in answers:
        span = Stretch(-math.inf if start is None else start, math.inf if end is None else end, "added")
        laid = [piece for stretch in stretches for piece in _answered(stretch, span, present)]
        if present and start is not None and end is not None:
            laid += outside(span, stretches)
        stretches = sorted(laid)
    return stretches


def outside(span: Stretch, others: Iterable[Stretch]) -> list[Stretch]:
    """What is left of the span without the others, which are in order."""
    left, start = [], span.start
    for other in others:
        if other.end > start and other.start < span.end:
            left.append(replace(span, start=start, end=other.start))
            start = other.end
    return [each for each in (*left, replace(span, start=start)) if each.start < each.end]


def marked(text: str, stretches: Sequence[Stretch]) -> Iterator[tuple[str, State | None]]:
    """The text in pieces, each with the state of its stretch, if it lies in one."""
    at = 0
    for stretch in sorted(stretches):
        start, end = max(at, int(stretch.start)), int(stretch.end)
        if start < end:
            yield text[at:start], None
            yield text[start:end], stretch.state
            at = end
    yield text[at:], None


def _answered(stretch: Stretch, span: Stretch, present: bool) -> list[Stretch]:
    start, end = max(stretch.start, span.start), min(stretch.end, span.end)
    if start >= end:
        return [stretch]
    if stretch.state == "added":
        return [stretch] if present else outside(stretch, [span])
    return [*outside(stretch, [span]), Stretch(start, end, "confirmed" if present else "overturned")]
