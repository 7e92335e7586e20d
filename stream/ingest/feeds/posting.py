"""A post from the web becomes items: itself with its pictures, and a segment for each of its videos."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from pydantic import ValidationError

from schemas.limits import MAX_PICTURES_PER_POST
from schemas.messages import Origin, Post, Segment, Stored
from schemas.values import Kind, explain
from stream.ingest.feeds.source import Feed, FeedError
from stream.ingest.feeds.web import RefusedError, StatusError, Strikes, Web
from stream.store.durable import draft_in
from stream.workbench import Arrival
from workers.analysis.jobs import Rejection

MAX_ATTACHMENT_BYTES = 200 * 2**20
LONGEST_NAME = 2_000


@dataclass(frozen=True)
class WebPost:
    id: str
    text: str
    link: str | None = None
    author: str | None = None
    at: datetime | None = None
    attachments: Sequence[str] = ()
    """Addresses, as the post's author wrote them."""


class PostReader:
    def __init__(self, feed: Feed) -> None:
        self._feed = feed
        self._strikes = Strikes()

    def arrivals(self, found: WebPost) -> list[Arrival]:
        """An attachment that cannot be had is named in the post's `meta`, and the rest is scored."""
        bench = self._feed.bench
        known = dict(self._feed.origin) | {"source_id": _name(found.id), "source": _name(found.link)}
        try:
            post = Post(**known | {"at": found.at}, text=found.text, author=_name(found.author))
        except ValidationError as error:
            return [self.rejected(found.id, explain(error))]
        files, faults = self._download(list(dict.fromkeys(found.attachments)))
        pictures = tuple(dict.fromkeys(media for kind, media in files if kind == "scan"))
        notes = {"unread_attachments": _name("; ".join(faults))} if faults else {}
        post = post.model_copy(update={"pictures": pictures, "meta": post.meta | notes})
        arrivals = bench.take_apart(post)
        for video in dict.fromkeys(media for kind, media in files if kind == "segment"):
            segment = Segment(**known | {"at": post.at}, media=video, post=arrivals[0].item.id)
            arrivals += bench.take_apart(segment)
        return arrivals

    def rejected(self, own_id: str, reason: str) -> Arrival:
        origin = Origin(**dict(self._feed.origin) | {"source_id": _name(own_id)})
        return Arrival(self._feed.bench.identifier.unreadable("post", origin, reason), Rejection(reason))

    def _download(self, links: list[str]) -> tuple[list[tuple[Kind, Stored]], list[str]]:
        files, faults, mendable = [], [], None
        # Not even the feed's own host is trusted here: anybody can write a post.
        with closing(Web(self._feed.settings.private_networks)) as web:
            for number, link in enumerate(links[:MAX_PICTURES_PER_POST], 1):
                try:
                    files.append(self._keep(web.get(link, MAX_ATTACHMENT_BYTES).body))
                except FeedError as error:
                    faults.append(f"{number}: {error}")
                    is_final = isinstance(error, StatusError) and error.status < 500 and error.status != 429
                    if not (is_final or self._strikes.out(link, error)):
                        mendable = error
        if mendable:
            raise FeedError(f"a post's attachment: {mendable}", min(mendable.wait_s, 300))
        self._strikes.clear()
        if len(links) > MAX_PICTURES_PER_POST:
            faults.append(f"all after the first {MAX_PICTURES_PER_POST}")
        return files, faults

    def _keep(self, content: bytes) -> tuple[Kind, Stored]:
        with draft_in(self._feed.spool) as draft:
            draft.write(content)
            draft.flush()
            kind = self._feed.bench.analyst.sniff(Path(draft.name))
            if isinstance(kind, Rejection) or kind == "post":
                raise RefusedError("it is not a picture or video in a known format")
            return kind, self._feed.media.put(Path(draft.name))


def _name(text: str | None) -> str | None:
    return text[:LONGEST_NAME] if text else None
