"""Smoking in pictures and in each second of video."""

from collections.abc import Sequence

from schemas.models import ModelSettings
from workers.detector import Detector
from workers.encoders import Encoders
from workers.picture import Picture
from workers.smoking.cascade import Cascade


def smoking_detector(encoders: Encoders, settings: ModelSettings) -> Detector[Sequence[Picture]]:
    """A subject is a clip: the seconds of a video, or one still. Each picture gets one detection."""
    if settings.smoking == "published":
        from workers.smoking.published import Published

        return Published(encoders, settings)
    return Cascade(encoders, settings)
