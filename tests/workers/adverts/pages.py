"""Synthetic pages, and simulated second scans of any page."""

import io
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageEnhance, ImageFilter, ImageOps

from stream.demo.magazine import write_magazine
from workers.media.pages import read_page


@cache
def demo_pages():
    """An article, a cigarette advert, another article and a dish soap advert."""
    with TemporaryDirectory() as folder:
        write_magazine(path := Path(folder) / "demo.pdf")
        return [read_page(path, number).image for number in range(1, 5)]


def rescanned(page, chance):
    """Tilted, trimmed otherwise, in another tone, softer, and sometimes grey."""
    lid = chance.choice(["white", "white", "#ebebe6", "#1e1e1e"])
    tilted = ImageOps.expand(page, 40, lid).rotate(chance.uniform(-1.5, 1.5), Image.BICUBIC, fillcolor=lid)
    left, top, right, bottom = (round(chance.uniform(-0.015, 0.035) * side) for side in page.size * 2)
    scan = tilted.crop((40 - left, 40 - top, 40 + page.width + right, 40 + page.height + bottom))
    scan = ImageEnhance.Brightness(scan).enhance(chance.uniform(0.85, 1.1))
    scan = ImageEnhance.Contrast(scan).enhance(chance.uniform(0.8, 1.2))
    scan = scan.filter(ImageFilter.GaussianBlur(chance.uniform(0, 0.7)))
    file = io.BytesIO()
    scan.convert("L" if chance.random() < 0.25 else "RGB").save(file, "JPEG", quality=chance.randint(50, 90))
    return read_page(file.getvalue()).image
