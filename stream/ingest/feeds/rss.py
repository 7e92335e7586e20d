"""RSS and Atom, with conditional requests, `ttl`, and the paging of RFC 5005."""

import logging
from collections.abc import Generator, Iterator
from contextlib import closing
from datetime import UTC, datetime

from stream.ingest.feeds.entries import Page, read_page
from stream.ingest.feeds.posting import PostReader, WebPost
from stream.ingest.feeds.source import Feed, FeedError, Haul, Marks
from stream.ingest.feeds.web import LONGEST_WAIT_S, Strikes, Web, wait_asked

MAX_PAGE_BYTES = 32 * 2**20
MAX_PAGES = 50
REMEMBERED = 10_000
"""Entries that are known after they have left the feed, in case they come back."""
CONDITIONS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}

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
                    page = read_page(reply)
                    yield from self._take(self._entries(web, page, marks), marks)
                    told = {asked: reply.headers.get(name, "") for name, asked in CONDITIONS.items()}
                    conditions = {name: value for name, value in told.items() if value and value.isascii()}
                    ttl_s = min(page.ttl_s, LONGEST_WAIT_S)
                yield Haul(rest_s=max(self._every_s, ttl_s, wait_asked(reply.headers)))

    def _entries(self, web: Web, page: Page, marks: Marks) -> dict[str, WebPost]:
        """Newest first, back to the page that ends in a known entry. A new feed reads one page."""
        posts: dict[str, WebPost] = {}
        for _ in range(MAX_PAGES):
            found = {self._feed.mark(post.id): post for post in page.posts}
            has_news = not found.keys() <= posts.keys()
            posts |= found
            if not (marks and page.older and has_news) or list(found)[-1] in marks:
                break
            if (older := self._older_page(web, page.older)) is None:
                break
            page = older
        self._strikes.clear()
        return posts

    def _older_page(self, web: Web, link: str) -> Page | None:
        """None once it is given up, since a broken archive must not keep the new entries out."""
        try:
            return read_page(web.get(link, MAX_PAGE_BYTES))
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
