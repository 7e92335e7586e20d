"""RSS and Atom, with conditional requests, `ttl`, and the paging of RFC 5005."""

import io
import logging
import re
import sys
from calendar import timegm
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import urljoin, urlsplit

import feedparser

from stream.ingest.feeds.markup import read_html
from stream.ingest.feeds.posting import PostReader, WebPost
from stream.ingest.feeds.source import Feed, FeedError, Haul, Marks
from stream.ingest.feeds.web import LONGEST_WAIT_S, Reply, Strikes, Web, wait_asked

MAX_PAGE_BYTES = 32 * 2**20
MAX_PAGES = 50
REMEMBERED = 10_000
"""Entries that are known after they have left the feed, in case they come back."""
CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_REFERENCE = re.compile(rb"&#(?:(?P<decimal>\d{5,})|x(?P<hex>[\da-f]{4,}));", re.IGNORECASE)

log = logging.getLogger(__name__)


class Rss:
    def __init__(self, feed: Feed) -> None:
        assert feed.settings.rss
        self._feed, self._address = feed, feed.settings.rss.get_secret_value()
        self._every_s = feed.settings.every_s or 300
        self._posts, self._strikes = PostReader(feed), Strikes()
        self.patience_s = 120 + 2 * self._every_s

    def read(self, marks: Marks) -> Generator[Haul, None, None]:
        conditions: dict[str, str] = {}
        ttl_s = 0.0
        with closing(Web(self._feed.settings.private_networks, self._address)) as web:
            while True:
                reply = web.get(self._address, MAX_PAGE_BYTES, headers=conditions)
                if reply.status != 304:
                    page = _parse(reply)
                    yield from self._take(self._entries(web, page, marks), marks)
                    told = {asked: reply.headers.get(name, "") for name, asked in CONDITIONS.items()}
                    conditions = {name: value for name, value in told.items() if value and value.isascii()}
                    ttl = page.feed.get("ttl", "")
                    ttl_s = min(60 * float(ttl), LONGEST_WAIT_S) if ttl.isdecimal() else 0
                yield Haul(rest_s=max(self._every_s, ttl_s, wait_asked(reply.headers)))

    def _entries(self, web: Web, page: Any, marks: Marks) -> dict[str, WebPost]:
        """Newest first, back to the page that ends in a known entry. A new feed reads one page."""
        posts: dict[str, WebPost] = {}
        for _ in range(MAX_PAGES):
            found = {self._feed.mark(post.id): post for post in map(_post, page.entries)}
            links = {link.get("rel"): link.get("href") for link in page.feed.get("links", ())}
            older = links.get("next") or links.get("prev-archive")
            has_news = not found.keys() <= posts.keys()
            posts |= found
            if not (marks and older and has_news) or list(found)[-1] in marks:
                break
            if (page := self._older_page(web, older)) is None:
                break
        self._strikes.clear()
        return posts

    def _older_page(self, web: Web, link: str) -> Any:
        """None once it is given up, since a broken archive must not keep the new entries out."""
        parts, own = urlsplit(link), urlsplit(self._address)
        if (parts.scheme, parts.netloc) == (own.scheme, own.netloc.rpartition("@")[2]):
            link = parts._replace(netloc=own.netloc).geturl()
        try:
            return _parse(web.get(link, MAX_PAGE_BYTES))
        except FeedError as error:
            if not self._strikes.out(link, error):
                raise
            log.warning("feed %s: older entries are missed: %s", self._feed.name, error)
            return None

    def _take(self, posts: dict[str, WebPost], marks: Marks) -> Iterator[Haul]:
        # Oldest first, so that all before a known entry is known too.
        for mark, post in reversed(posts.items()):
            if mark not in marks:
                yield Haul(self._posts.arrivals(post), {mark: datetime.now(UTC).isoformat()})
        departed = sorted(marks.keys() - posts.keys(), key=marks.__getitem__)
        yield Haul(marks=dict.fromkeys(departed[:-REMEMBERED]))


def _parse(reply: Reply) -> Any:
    # Relative links end up in the record, and must not inherit the address's secrets.
    base = reply.url.copy_with(userinfo=b"", query=None)
    headers = {"content-location": str(base), "content-type": reply.headers.get("content-type", "text/xml")}
    # Given bytes and not a file, feedparser would try them as a file's name.
    body = io.BytesIO(_REFERENCE.sub(_mended, reply.body))
    try:
        page = feedparser.parse(
            body, response_headers=headers, sanitize_html=False, resolve_relative_uris=False
        )
    except Exception:  # Its mending of broken XML fails in many ways.
        raise FeedError("the feed's XML is damaged") from None
    if not page.get("version"):
        raise FeedError("the server's answer is not RSS or Atom; give the address of the feed itself")
    return page


def _mended(reference: re.Match[bytes]) -> bytes:
    """feedparser fails the whole feed on a reference to no character, such as half an emoji."""
    number = int(reference["hex"], 16) if reference["hex"] else int(reference["decimal"][:99])
    return b"&#xfffd;" if 0xD800 <= number <= 0xDFFF or number > sys.maxunicode else b"&#%d;" % number


def _post(entry: Any) -> WebPost:
    bodies = [*entry.get("content", ()), entry.get("summary_detail") or {}]
    title, _ = _read(entry.get("title_detail") or {})
    body, shown = _read(max(bodies, key=lambda each: len(each.get("value", ""))))
    link, at, attachments = entry.get("link"), _time(entry), [*_enclosed(entry), *shown]
    own_id = entry.get("id") or " ".join(map(str, filter(None, (link, at, title or body))))
    text = "\n".join(filter(None, (title, body)))
    return WebPost(own_id or " ".join(attachments), text, link, entry.get("author"), at, attachments)


def _read(part: Any) -> tuple[str, list[str]]:
    if "html" not in part.get("type", ""):
        return part.get("value", ""), []
    text, links = read_html(part.get("value", ""))
    with suppress(ValueError):
        links = [urljoin(part.get("base", ""), link) for link in links]
    return text, links


def _time(entry: Any) -> datetime | None:
    moment = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    return datetime.fromtimestamp(timegm(moment), UTC) if moment and 1000 < moment.tm_year < 3000 else None


def _enclosed(entry: Any) -> Iterator[str]:
    files = [*entry.get("enclosures", ()), *entry.get("media_content", ())]
    shown = [
        each
        for each in files
        if (each.get("medium") or each.get("type") or "image").startswith(("image", "video"))
    ]
    for each in shown or entry.get("media_thumbnail", ()):
        if link := each.get("href") or each.get("url"):
            yield link
