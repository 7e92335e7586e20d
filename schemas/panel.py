"""The `[panel]` table of `mediawatch.toml`."""

from pydantic import Field

from schemas.models import Method
from schemas.values import Frozen


class PanelSettings(Frozen):
    switch_below: float = Field(2.5, ge=1, le=5)
    """The advert is switched when the running mean of the predicted rating falls below this."""
    minimum_s: float = Field(3, ge=0)
    """How many seconds of a face must be rated before a switch."""
    top: int = Field(3, ge=1, le=100)
    """How many adverts a switch recommends."""
    method: Method = "default"
    """`default` blends neighbours, collaborative filtering and popularity. `published` uses neighbours."""
    frame_retention_s: int = Field(60, ge=1, le=600)
    """How long the webcam topic keeps a message."""
    abandoned_s: int = Field(120, ge=1)
    """A viewing that sends nothing for this long ends as abandoned."""
