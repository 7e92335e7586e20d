"""Typeset the demo magazine: articles and adverts from `data/magazine.toml`."""

import textwrap
import tomllib
from importlib.resources import files
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

from PIL import Image, ImageDraw, ImageFont

from schemas.values import Frozen
from stream.demo import drawings

_DPI = 150
_WIDTH, _HEIGHT, _MARGIN = 1240, 1754, 90
_COLUMNS, _LINES, _LETTERS = 3, 38, 28


class Article(Frozen):
    section: str
    headline: str
    paragraphs: list[str]


class Advert(Frozen):
    drawing: Literal["pack", "bottle"]
    background: str
    ink: str
    slogan: str
    pitch: str
    brand: str


class Magazine(Frozen):
    pages: list[Article | Advert]


def write_magazine(path: Path) -> None:
    text = files("stream.demo").joinpath("data/magazine.toml").read_text(encoding="utf-8")
    first, *rest = (
        _set_article(page, number) if isinstance(page, Article) else _set_advert(page)
        for number, page in enumerate(Magazine.model_validate(tomllib.loads(text)).pages, 1)
    )
    # Without dates, the file is the same each time, and so are its items' ids.
    first.save(path, save_all=True, append_images=rest, resolution=_DPI, creationDate=None, modDate=None)


def _set_article(article: Article, number: int) -> Image.Image:
    page = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    draw = ImageDraw.Draw(page)
    body = ImageFont.load_default(22)
    draw.text((_MARGIN, 80), article.section, "#b92424", ImageFont.load_default(28))
    draw.line((_MARGIN, 125, _WIDTH - _MARGIN, 125), "black", 2)
    draw.text((_MARGIN, 170), article.headline, "black", ImageFont.load_default(56), stroke_width=1)
    # The paragraphs repeat until the page is full.
    lines = cycle(line for each in article.paragraphs for line in [*textwrap.wrap(each, _LETTERS), ""])
    for column in range(_COLUMNS):
        left = _MARGIN + column * (_WIDTH - 2 * _MARGIN + 30) // _COLUMNS
        draw.text((left, 300), "\n".join(islice(lines, _LINES)), "#222222", body, spacing=12)
    draw.text((_MARGIN, _HEIGHT - 90), f"{number}   The Demo Weekly", "#555555", body)
    return page


def _set_advert(advert: Advert) -> Image.Image:
    page = Image.new("RGB", (_WIDTH, _HEIGHT), advert.background)
    product = {"pack": drawings.pack, "bottle": drawings.bottle}[advert.drawing]()
    page.paste(product, ((_WIDTH - drawings.SIDE) // 2, 350), product)
    draw = ImageDraw.Draw(page)
    drawings.write(draw, (_WIDTH / 2, 190), advert.slogan, 110, advert.ink)
    drawings.write(draw, (_WIDTH / 2, 1460), advert.pitch, 46, advert.ink)
    drawings.write(draw, (_WIDTH / 2, 1630), advert.brand, 90, advert.ink)
    return page
