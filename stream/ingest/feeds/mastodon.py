"""A Mastodon server's public timeline, or one hashtag's."""

import json
from collections.abc import Generator
from contextlib import closing
from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote, urlencode

from pydantic import AwareDatetime, BaseModel, ValidationError

from schemas.values import explain
from stream.ingest.feeds.markup import read_html
from stream.ingest.feeds.posting import PostReader, WebPost
from stream.ingest.feeds.source import Feed, FeedError, Haul, Marks
from stream.ingest.feeds.web import StatusError, Web, wait_asked
from stream.workbench import Arrival

PAGE = 40
FIRST = "0"
"""An id before all others."""
MAX_PAGE_BYTES = 32 * 2**20


class _Account(BaseModel):
    acct: str


class _Attachment(BaseModel):
    type: str
    url: str | None = None
    remote_url: str | None = None


class _Option(BaseModel):
    title: str


class _Poll(BaseModel):
    options: list[_Option]


class _Status(BaseModel):
    uri: str
    url: str | None = None
    created_at: AwareDatetime
    account: _Account
    spoiler_text: str = ""
    content: str = ""
    poll: _Poll | None = None
    media_attachments: list[_Attachment] = []


class Mastodon:
    def __init__(self, feed: Feed) -> None:
        settings = feed.settings
        assert settings.mastodon
        self._feed, self._posts = feed, PostReader(feed)
        timeline = f"tag/{quote(settings.tag.lstrip('#'))}" if settings.tag else "public"
        self._address = f"{settings.mastodon.get_secret_value().rstrip('/')}/api/v1/timelines/{timeline}"
        token = settings.token and settings.token.get_secret_value().strip()
        self._headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._every_s = settings.every_s or 30
        self.patience_s = 120 + 2 * self._every_s

    def read(self, marks: Marks) -> Generator[Haul, None, None]:
        # Ids are the server's own, so another server or tag starts afresh.
        newest = self._feed.mark(self._address.rpartition("@")[2])
        with closing(Web(self._feed.settings.private_networks, self._address)) as web:
            while True:
                statuses, wait_s = self._page(web, marks.get(newest))
                # A server shows nothing where it grants no access. Once it does, its past is not news.
                if (
                    marks.get(newest) == FIRST
                    and statuses
                    and str(statuses[0].get("created_at")) < marks["since"]
                ):
                    statuses, wait_s = self._page(web, None)
                for status in statuses:
                    yield Haul(self._arrivals(status), {newest: status["id"]})
                # After an empty start, all that comes is new.
                start = (
                    {}
                    if newest in marks
                    else {newest: FIRST, "since": f"{datetime.now(UTC) - timedelta(1):%F}"}
                )
                yield Haul(marks=start, rest_s=max(wait_s, 0 if len(statuses) >= PAGE else self._every_s))

    def _page(self, web: Web, after: str | None) -> tuple[list[Any], float]:
        """Oldest first. `min_id` gives the posts that directly follow, where `since_id` would skip some."""
        query = {"limit": PAGE, "local": "true" if self._feed.settings.local else None, "min_id": after}
        url = f"{self._address}?{urlencode({name: value for name, value in query.items() if value})}"
        try:
            reply = web.get(url, MAX_PAGE_BYTES, headers=self._headers)
        except StatusError as error:
            if error.status in (401, 422):
                raise FeedError(f"{error}; give the feed a valid `token`") from None
            if error.status == 404:
                raise FeedError(f"{error}; give only the server's address, and a hashtag in `tag`") from None
            raise
        try:
            statuses = sorted(json.loads(reply.body), key=lambda status: _order(status["id"]))
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            raise FeedError("the server's answer is not a Mastodon timeline") from None
        new = [each for each in statuses if _order(each["id"]) > _order(after or "")]
        return new, wait_asked(reply.headers)

    def _arrivals(self, written: Any) -> list[Arrival]:
        try:
            status = _Status.model_validate(written)
        except ValidationError as error:
            return [self._posts.rejected(written["id"], f"not a valid status: {explain(error)}")]
        options = [option.title for option in status.poll.options] if status.poll else []
        text = "\n".join(filter(None, (status.spoiler_text, read_html(status.content)[0], *options)))
        links = [
            # A server that has not copied a file calls its type unknown.
            (each.remote_url if each.type == "unknown" else each.url) or each.url or each.remote_url or ""
            for each in status.media_attachments
            if each.type != "audio"
        ]
        post = WebPost(status.uri, text, status.url, status.account.acct, status.created_at, links)
        return self._posts.arrivals(post)


def _order(own_id: str) -> tuple[int, str]:
    """Ids are strings that sort by length first."""
    return len(own_id.encode()), own_id
