"""What the HTML of a post shows."""

import re

from selectolax.lexbor import LexborHTMLParser

from schemas.values import storable

_BLOCKS = "p, br, div, li, td, th, blockquote, pre, figcaption, h1, h2, h3, h4, h5, h6"
_EMOJI = "img.wp-smiley, img.emoji"
_TRACKERS = 'img[width="1"][height="1"], img[width="0"]'


def read_html(html: str) -> tuple[str, list[str]]:
    """Its words with a line for each block, and the addresses of its pictures and videos."""
    page = LexborHTMLParser(re.sub(r"[ \t\r\n]+", " ", storable(html)))
    page.strip_tags(["script", "style"])
    for emoji in page.css(_EMOJI):  # WordPress turns each into a picture.
        emoji.insert_before(emoji.attributes.get("alt") or "")
    for picture in page.css(f"{_EMOJI}, {_TRACKERS}"):
        picture.attrs["src"] = ""
    # A video's other sources are the same video.
    media = page.css("img[src], video[src], video > source[src]:first-of-type")
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    lines = (line.strip() for line in page.text().split("\n"))
    links = ((each.attributes["src"] or "").strip() for each in media)
    return "\n".join(filter(None, lines)), list(filter(None, links))
