"""What one page of an RSS or Atom feed says."""

import io
import re
import sys
from calendar import timegm
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urljoin

import feedparser

from stream.ingest.feeds.markup import read_html
from stream.ingest.feeds.posting import WebPost
from stream.ingest.feeds.source import FeedError
from stream.ingest.feeds.web import Reply

_REFERENCE = re.compile(rb"&#(?:(?P<decimal>\d{5,})|x(?P<hex>[\da-f]{4,}));", re.IGNORECASE)
_GROUP_TAG = re.compile(rb"<(/?)media:group\b[^<>/]*>")
# Hours from UTC. feedparser knows the zones of RFC 822, and takes any other for UTC.
_ZONES = {"WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "MSK": 3, "JST": 9, "KST": 9}
_ZONES |= {"AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13}


@dataclass(frozen=True)
class Page:
    posts: list[WebPost]
    older: str | None
    """The address of the page before, by RFC 5005."""
    ttl_s: float


def read_page(reply: Reply) -> Page:
    document = _parse(reply)
    # Relative links end up in the record, and must not inherit the address's secrets.
    base = str(reply.url.copy_with(userinfo=b"", query=None))
    links = {link.get("rel"): link.get("href") for link in document.feed.get("links", ())}
    older, ttl = links.get("next") or links.get("prev-archive"), document.feed.get("ttl", "")
    return Page(
        [_post(entry, base) for entry in document.entries],
        older and _joined(base, older),
        60 * float(ttl) if ttl.isdecimal() else 0,
    )


def _parse(reply: Reply) -> Any:
    # feedparser forgets where a group starts and ends, but keeps these marks among its members.
    body = _GROUP_TAG.sub(rb'\g<0><media:content edge="\1group"/>', _REFERENCE.sub(_mended, reply.body))
    # Told the feed's address, it would join each plain id to that, and ids would change with a redirect.
    headers = {"content-type": reply.headers.get("content-type", "text/xml")}
    try:
        # Given bytes and not a file, it would try them as a file's name.
        document = feedparser.parse(
            io.BytesIO(body), response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception:  # Its mending of broken XML fails in many ways.
        raise FeedError("the feed's XML is damaged") from None
    if not document.get("version"):
        raise FeedError("the server's answer is not RSS or Atom; give the address of the feed itself")
    return document


def _mended(reference: re.Match[bytes]) -> bytes:
    """feedparser fails the whole feed on a reference to no character, such as half an emoji."""
    number = int(reference["hex"], 16) if reference["hex"] else int(reference["decimal"][:99])
    return b"&#xfffd;" if 0xD800 <= number <= 0xDFFF or number > sys.maxunicode else b"&#%d;" % number


def _post(entry: Any, base: str) -> WebPost:
    bodies = [*entry.get("content", ()), entry.get("summary_detail") or {}]
    title, _ = _read(entry.get("title_detail") or {})
    body, shown = _read(max(bodies, key=lambda each: len(each.get("value", ""))))
    link, at, files = entry.get("link"), _time(entry), [*_enclosed(entry), *shown]
    own_id = entry.get("id") or " ".join(map(str, filter(None, (link, at, title or body)))) or " ".join(files)
    text = "\n".join(dict.fromkeys(filter(None, (title, body))))
    attachments = [_joined(base, each) for each in files]
    return WebPost(own_id, text, link and _joined(base, link), entry.get("author"), at, attachments)


def _read(part: Any) -> tuple[str, list[str]]:
    if "html" not in part.get("type", ""):
        return part.get("value", ""), []
    text, links = read_html(part.get("value", ""))
    return text, [_joined(part.get("base", ""), link) for link in links]


def _joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link)
    except ValueError:
        return link


def _time(entry: Any) -> datetime | None:
    for name in ("published", "updated"):
        if (moment := dict(entry).get(f"{name}_parsed")) and 1000 < moment.tm_year < 3000:
            hours = _ZONES.get(entry[name].rpartition(" ")[2], 0)
            return datetime.fromtimestamp(timegm(moment) - 3600 * hours, UTC)
    return None


def _enclosed(entry: Any) -> list[str]:
    files = [*entry.get("enclosures", ()), *entry.get("media_content", ())]
    shown = [each for each in files if _link(each) and _family(each) in ("image", "video")]
    spare = set(_spare_forms(entry))
    return [
        link for link in map(_link, shown or entry.get("media_thumbnail", ())) if link and link not in spare
    ]


def _spare_forms(entry: Any) -> Iterator[str]:
    """The videos of a Media RSS group are one video in several sizes, of which the first is taken."""
    is_grouped, first = False, None
    for each in entry.get("media_content", ()):
        if "edge" in each:
            is_grouped, first = each["edge"] == "group", None
        elif is_grouped and _family(each) == "video" and _link(each) != (first := first or _link(each)):
            yield _link(each)


def _family(file: Any) -> str:
    return str(file.get("medium") or file.get("type") or "image").partition("/")[0]


def _link(file: Any) -> str:
    return str(file.get("href") or file.get("url") or "")
