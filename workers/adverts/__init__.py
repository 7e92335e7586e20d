"""Advert or editorial, and for an advert its industry, source type and fingerprint."""

from schemas.models import ModelSettings
from workers.adverts.cascade import Cascade
from workers.detector import Detector
from workers.encoders import Encoders
from workers.picture import Picture


def advert_detector(encoders: Encoders, settings: ModelSettings) -> Detector[Picture]:
    """Each page gets one detection."""
    return Cascade(encoders, settings)
