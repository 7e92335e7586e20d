"""What the HTML of a post shows."""

import re

from selectolax.lexbor import LexborHTMLParser

from schemas.values import storable

_BLOCKS = "p, br, div, li, td, th, blockquote, pre, figcaption, h1, h2, h3, h4, h5, h6"


def read_html(html: str) -> tuple[str, list[str]]:
    """Its words with a line for each block, and the addresses of its pictures and videos."""
    page = LexborHTMLParser(re.sub(r"[ \t\r\n]+", " ", storable(html)))
    page.strip_tags(["script", "style"])
    # A video's other sources are the same video.
    media = page.css("img[src], video[src], video > source[src]:first-of-type")
    for block in page.css(_BLOCKS):
        block.insert_before("\n")
        block.insert_after("\n")
    lines = (line.strip() for line in page.text().split("\n"))
    return "\n".join(filter(None, lines)), [(each.attributes["src"] or "").strip() for each in media]
