"""A text on its way through the detectors."""

from dataclasses import dataclass, field
from typing import Literal, get_args

from workers.picture import Vectors

Span = tuple[int, int]
"""Unicode characters from the first up to, and without, the second."""

Form = Literal["stereotype", "objectification", "dominance", "abuse"]
FORMS: tuple[Form, ...] = get_args(Form)


@dataclass(frozen=True)
class Term:
    span: Span
    score: float


@dataclass(frozen=True)
class Stretch:
    """As many whole sentences as the model reads at once, and how sexist they are."""

    span: Span
    log_odds: float
    form: Form
    topic: Vectors = field(compare=False)
    """What it is about, as a unit vector. Reviews are learnt from this."""


@dataclass(frozen=True)
class Reading:
    terms: tuple[Term, ...]
    stretches: tuple[Stretch, ...]


@dataclass(frozen=True, eq=False)
class Passage:
    """Text of any length, with each reader's reading of it so far, so that none is made twice."""

    text: str
    readings: dict[object, Reading] = field(default_factory=dict)
