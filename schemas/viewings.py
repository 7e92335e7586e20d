"""What the panel's viewers, adverts and recommendations are made of."""

from typing import Annotated, Literal
from uuid import UUID

from pydantic import Field

from schemas.models import Method
from schemas.values import Frozen

SAMPLE_S = 0.5
MAX_ADVERT_SECONDS = 600
MAX_RECORDING_SECONDS = 1800

Stars = Annotated[int, Field(ge=1, le=5)]


class Suggestion(Frozen):
    advert: str
    """Its name in the catalogue."""
    expected: float
    """The rating that this viewer is expected to give it."""
    reason: Literal["neighbours", "collaborative", "popularity", "new"]
    """The source with the most evidence. `new` is an advert that nobody has rated."""


class Recommendation(Frozen):
    """The switch on the recommendations topic. A viewing has at most one, which may be delivered twice."""

    version: Literal[1] = 1
    viewing: UUID
    advert: str
    """The advert to switch away from."""
    offset_s: float
    """How far into it the deciding frame was taken."""
    suggestions: tuple[Suggestion, ...]
    """Adverts that the viewer has not seen, best first. Empty when none is left."""
    method: Method
    model: str
    """The model that predicted the rating."""
