"""The things that the demo shows, drawn from plain shapes on transparent squares."""

import math

from PIL import Image, ImageDraw, ImageFilter, ImageFont

SIDE = 1000
_PAPER, _FILTER = (250, 248, 242), (219, 146, 62)


def cigarette(moment: float) -> Image.Image:
    """A lit cigarette, whose smoke drifts with `moment`, in seconds."""
    lying = _sheet()
    _rod(lying, (60, 640, 290, 716), _FILTER)
    _rod(lying, (290, 640, 800, 716), _PAPER)
    _rod(lying, (286, 640, 296, 716), (200, 170, 80))
    draw = ImageDraw.Draw(lying)
    for n in range(70):
        x, y = 66 + n * 53 % 212, 645 + n * n * 7 % 64
        draw.ellipse((x, y, x + 6, y + 3), (240, 190, 115))
    draw.rounded_rectangle((795, 642, 890, 714), 24, (120, 116, 112))
    draw.rectangle((790, 640, 803, 716), (45, 28, 18))
    for n in range(90):
        x, y = 802 + n * 37 % 76, 644 + n * n * 11 % 60
        ember, ash = (255, 70 + n * 13 % 90, 20), (70 + n * 29 % 130,) * 3
        draw.ellipse((x, y, x + 11, y + 9), ember if x < 828 else ash)
    return Image.alpha_composite(_smoke((815, 560), moment), lying.rotate(14, Image.Resampling.BICUBIC))


def pack() -> Image.Image:
    """An open pack of a made-up brand, with cigarettes standing out of it."""
    standing = _sheet()
    for n, top in enumerate((170, 90, 20, 130, 190)):
        _rod(standing, (top, 282 + n * 80, top + 150, 352 + n * 80), _FILTER)
        _rod(standing, (top + 150, 282 + n * 80, 500, 352 + n * 80), _PAPER)
    sheet = standing.transpose(Image.Transpose.TRANSPOSE)
    draw = ImageDraw.Draw(sheet)
    draw.polygon([(690, 390), (770, 345), (770, 935), (690, 985)], "#7c1a1a")
    draw.rectangle((265, 390, 690, 985), _PAPER)
    draw.rectangle((265, 390, 690, 620), "#b92424")
    draw.rectangle((265, 620, 690, 634), "#c9a23f")
    write(draw, (478, 505), "VELMORO", 76, "white")
    write(draw, (478, 715), "20 FILTER\nCIGARETTES", 44, "#222222")
    draw.rectangle((285, 820, 670, 965), "white", "black", 10)
    write(draw, (478, 892), "Smoking kills", 54, "black")
    return sheet


def bottle() -> Image.Image:
    """A bottle of dish soap among bubbles."""
    sheet = _sheet()
    draw = ImageDraw.Draw(sheet)
    for n in range(22):
        x, y, width = 30 + n * 379 % 840, 80 + n * n * 61 % 780, 40 + n * 17 % 70
        draw.ellipse((x, y, x + width, y + width), "#eaf7ff", "#8fc8e8", 4)
    draw.rounded_rectangle((465, 30, 535, 130), 14, "#d81b60")
    draw.rounded_rectangle((425, 110, 575, 210), 18, "#d81b60")
    draw.polygon([(440, 210), (560, 210), (672, 430), (328, 430)], "#35b44a")
    draw.rounded_rectangle((320, 380, 680, 980), 80, "#35b44a")
    draw.ellipse((340, 510, 660, 830), "white")
    write(draw, (500, 640), "Gleamora", 60, "#d81b60")
    write(draw, (500, 715), "dish soap", 40, "#1c6b2a")
    return sheet


def sailing_boat(moment: float) -> Image.Image:
    """A boat under the sun, which sails on with `moment`, in seconds."""
    sheet = _sheet()
    draw = ImageDraw.Draw(sheet)
    x = 380 + 20 * moment
    draw.ellipse((760, 80, 940, 260), "#ffd84a")
    draw.polygon([(x, 220), (x, 720), (x - 260, 720)], "white")
    draw.polygon([(x + 20, 300), (x + 20, 720), (x + 220, 720)], "#f2643c")
    draw.polygon([(x - 290, 745), (x + 270, 745), (x + 180, 860), (x - 210, 860)], "#6b3f22")
    return sheet


def write(draw: ImageDraw.ImageDraw, centre: tuple[float, float], text: str, size: int, ink: str) -> None:
    """Bold centred text in the font that Pillow brings, since a server may have none."""
    font = ImageFont.load_default(size)
    draw.text(centre, text, ink, font, "mm", size / 4, "center", stroke_width=size // 50)


def _sheet() -> Image.Image:
    return Image.new("RGBA", (SIDE, SIDE))


def _rod(sheet: Image.Image, box: tuple[int, int, int, int], colour: tuple[int, int, int]) -> None:
    """A lying cylinder, lit from above."""
    left, top, right, bottom = box
    draw = ImageDraw.Draw(sheet)
    for y in range(top, bottom):
        light = 0.55 + 0.45 * math.sin(math.pi * (0.2 + 0.8 * (y - top) / (bottom - top)))
        draw.line((left, y, right, y), tuple(round(level * light) for level in colour))


def _smoke(source: tuple[int, int], moment: float) -> Image.Image:
    density = Image.new("L", (SIDE, SIDE))
    draw = ImageDraw.Draw(density)
    for wisp in range(3):
        for rise in range(source[1], 0, -3):
            sway = math.sin(rise / (55 + 17 * wisp) - 2 * moment + 2 * wisp) * rise / 6
            x, y, radius = source[0] + sway - rise / 5, source[1] - rise, 4 + rise / 40
            draw.ellipse((x - radius, y - radius, x + radius, y + radius), round(190 * y / source[1]))
    smoke = Image.new("RGBA", density.size, "#dde2ea")
    smoke.putalpha(density.filter(ImageFilter.GaussianBlur(7)))
    return smoke
