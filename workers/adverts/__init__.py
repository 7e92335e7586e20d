"""Advert or editorial, and for an advert its industry, source type and fingerprint."""

from schemas.models import ModelSettings
from workers.adverts.cascade import Cascade
from workers.adverts.detector import AdvertDetector
from workers.adverts.published import EdgeNetwork
from workers.detector import Detector
from workers.encoders import Encoders
from workers.picture import Picture


def advert_detector(encoders: Encoders, settings: ModelSettings) -> Detector[Picture]:
    """Each page gets one detection."""
    method = EdgeNetwork(settings) if settings.advert == "published" else Cascade(encoders, settings)
    return AdvertDetector(method, encoders, settings)
