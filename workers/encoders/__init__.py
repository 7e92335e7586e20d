"""Encode once, ask many questions: the embeddings that every picture detector shares."""

from schemas.models import ModelSettings
from workers.encoders.backbones import CLIP, SIGLIP
from workers.encoders.images import ImageEncoder, PatchEncoder
from workers.encoders.multilingual import MultilingualEncoder

__all__ = ["Encoders", "ImageEncoder", "PatchEncoder"]


class Encoders:
    """One of each encoder. Nothing is downloaded, built or loaded until it is used."""

    def __init__(self, settings: ModelSettings) -> None:
        self.clip = ImageEncoder("clip", CLIP, 512, settings)
        self.siglip = PatchEncoder("siglip", SIGLIP, 768, settings)
        self.multilingual = MultilingualEncoder(settings)
