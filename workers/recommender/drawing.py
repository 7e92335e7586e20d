"""A drawn face that the detector accepts: a simulated viewer, who is nobody."""

from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

_WIDTH, _HEIGHT, _FINENESS = 320, 240, 2


@dataclass(frozen=True)
class Pose:
    smile: float = 0
    """From -1, a frown, to 1."""
    surprise: float = 0
    """From 0 to 1. It raises the brows and opens the eyes and mouth."""
    x: float = 0
    """Pixels to the right of the middle."""


def draw_frame(looks: int, *poses: Pose) -> Image.Image:
    """A face for each pose. `looks` seeds the colours, freckles and proportions."""
    random = np.random.default_rng(looks)
    image = Image.new("RGB", (_WIDTH * _FINENESS, _HEIGHT * _FINENESS), _colour(random.uniform(150, 210, 3)))
    for pose in poses:
        _draw_face(ImageDraw.Draw(image), np.random.default_rng(looks), pose)
    return image.reduce(_FINENESS).filter(ImageFilter.GaussianBlur(0.7))


def _draw_face(pen: ImageDraw.ImageDraw, random: np.random.Generator, pose: Pose) -> None:
    skin = np.array([235, 185, 155]) * random.uniform(0.6, 1)
    hair, breadth = np.array([70, 48, 32]) * random.uniform(0.4, 1.2), random.uniform(0.94, 1.06)

    def at(x: float, y: float) -> tuple[float, float]:
        return (_WIDTH / 2 + pose.x + x * breadth) * _FINENESS, (_HEIGHT / 2 + y) * _FINENESS

    def oval(x: float, y: float, half_width: float, half_height: float, colour: np.ndarray) -> None:
        pen.ellipse(
            [at(x - half_width, y - half_height), at(x + half_width, y + half_height)], _colour(colour)
        )

    oval(0, 125, 80, 50, hair + 20)
    oval(0, 55, 22, 35, skin * 0.8)
    oval(0, -18, 52, 56, hair)
    oval(0, 4, 45, 58, skin)
    for x, y in random.uniform([-32, -38], [32, 40], (30, 2)):
        oval(x, y, 1, 1, skin * 0.75)
    for side in (-1, 1):
        oval(19 * side, -10, 12, 7, skin * 0.85)
        oval(19 * side, -9, 8.5, 3.6 + 2 * pose.surprise - 0.6 * pose.smile, np.full(3, 235))
        oval(19 * side, -9, 3.8, 3.8, hair)
        inner, outer = -20 - 6 * pose.surprise - 3 * min(pose.smile, 0), -22 - 6 * pose.surprise
        pen.line([at(8 * side, inner), at(21 * side, outer - 1), at(31 * side, outer + 2)], _colour(hair), 7)
        oval(5 * side, 16, 3, 1.8, skin * 0.5)
    pen.line([at(3, -6), at(6, 12)], _colour(skin * 0.85), 5)
    along = np.linspace(-1, 1, 15)
    gap = 4 * max(pose.smile, 0) + 4 * pose.surprise
    for half_height, colour in (
        (4 + gap, skin * [0.8, 0.5, 0.55]),
        (0.6 + gap, np.full(3, 240 if pose.smile > 0.3 else 50)),
    ):
        edges = [
            at(
                x * (16 + 6 * max(pose.smile, 0)),
                35 - 7 * pose.smile * (x * x - 0.3) + edge * half_height * (1 - x * x),
            )
            for edge in (-1, 1)
            for x in along * edge
        ]
        pen.polygon(edges, _colour(colour))


def _colour(levels: np.ndarray) -> tuple[int, ...]:
    return tuple(int(level) for level in levels)
