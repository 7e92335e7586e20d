"""Synthetic television frames. Labelled smokers are mostly sharp portraits, and in video they are not."""

from random import Random

from PIL import ImageEnhance, ImageFilter
from PIL.Image import Image, Resampling

FRAME = (640, 360)


def staged(subject: Image, backdrop: Image, chance: Random) -> Image:
    """The subject somewhere in front of the backdrop, smaller, and often darker and softer."""
    frame = backdrop.resize(FRAME, Resampling.BICUBIC)
    scale = chance.uniform(0.4, 1) * min(frame.width / subject.width, frame.height / subject.height)
    width, height = (max(1, round(scale * side)) for side in subject.size)
    corner = chance.randint(0, frame.width - width), chance.randint(0, frame.height - height)
    frame.paste(subject.resize((width, height), Resampling.BICUBIC), corner)
    dimmed = ImageEnhance.Brightness(frame).enhance(chance.uniform(0.5, 1))
    return dimmed.filter(ImageFilter.GaussianBlur(chance.uniform(0, 1.2)))
