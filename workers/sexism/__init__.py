"""Sexism in the pictures and text of an advert or a post, as one score."""

from schemas.models import ModelSettings
from workers.detector import Detector
from workers.encoders import Encoders
from workers.sexism.content import Content
from workers.sexism.fused import Fused
from workers.text import TextReader

__all__ = ["Content", "sexism_detector"]


def sexism_detector(encoders: Encoders, reader: TextReader, settings: ModelSettings) -> Detector[Content]:
    """Each advert page or post gets one detection."""
    if settings.sexism == "published":
        from workers.sexism.published import Published

        return Published(settings)
    return Fused(encoders, reader, settings)
