"""What an HLS playlist says."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx
import m3u8

from stream.ingest.feeds.source import FeedError
from stream.ingest.feeds.web import RefusedError

_AUDIO_CODECS = ("mp4a", "ac-3", "ec-3", "opus", "flac")
_LONGEST_SEGMENT_S = 3600


@dataclass(frozen=True)
class Resource:
    base: httpx.URL
    link: str
    span: range | None = None
    """Its bytes, where it is part of a file."""
    key: "Resource | None" = None
    iv: bytes = b""

    @property
    def url(self) -> httpx.URL:
        try:
            return self.base.join(self.link)
        except (httpx.InvalidURL, ValueError, TypeError):
            raise RefusedError("the playlist names no valid address for it") from None


@dataclass(frozen=True)
class Entry:
    number: int
    seconds: float
    at: datetime | None
    resources: tuple[Resource, ...]
    """Joined, they are a whole video. There are none where the playlist marks a gap."""


@dataclass(frozen=True, order=True)
class Variant:
    height: int
    bandwidth: int
    url: httpx.URL = field(compare=False)


@dataclass(frozen=True)
class Playlist:
    variants: list[Variant]
    entries: list[Entry]
    target_s: float
    has_ended: bool


def is_playlist(head: bytes) -> bool:
    return head.lstrip(b"\xef\xbb\xbf \r\n").startswith(b"#EXTM3U")


def read_playlist(body: bytes, url: httpx.URL, *, dated: bool) -> Playlist:
    if not is_playlist(body):
        raise FeedError("the server's answer is not an HLS playlist")
    try:
        parsed = m3u8.loads(body.decode("utf-8-sig", "replace"))
        target_s = min(abs(parsed.target_duration or 6), _LONGEST_SEGMENT_S)
        return Playlist(
            _variants(parsed, url), list(_entries(parsed, url, dated)), target_s, parsed.is_endlist
        )
    except (ValueError, LookupError, TypeError, OverflowError, httpx.InvalidURL):
        raise FeedError("the playlist is damaged") from None


def _variants(parsed: Any, url: httpx.URL) -> list[Variant]:
    variants = []
    for variant in parsed.playlists:
        info = variant.stream_info
        if not all(
            codec.strip().lower().startswith(_AUDIO_CODECS) for codec in (info.codecs or "").split(",")
        ):
            variants.append(
                Variant((info.resolution or (0, 0))[1], info.bandwidth or 0, url.join(variant.uri))
            )
    if parsed.playlists and not variants:
        raise FeedError("the stream has only audio")
    return variants


def _entries(parsed: Any, url: httpx.URL, dated: bool) -> Iterator[Entry]:
    span, at = None, None
    # A low-latency playlist ends in a segment that is still being made, and has no address yet.
    for segment in (segment for segment in parsed.segments if segment.uri):
        if not 0 <= segment.duration <= _LONGEST_SEGMENT_S:
            raise ValueError
        span = _span(segment.byterange, span.stop if span else 0)
        key, iv = _key(segment, url)
        resources = [Resource(url, segment.uri, span, key, iv)]
        if header := segment.init_section:
            resources.insert(0, Resource(url, header.uri, _span(header.byterange, 0), key, iv))
        # A date without a zone could be any of 24 hours, so it counts as none.
        if dated and (stated := segment.program_date_time) and stated.tzinfo:
            at = stated.astimezone(UTC)
        yield Entry(segment.media_sequence, segment.duration, at, () if segment.gap_tag else tuple(resources))
        at = at and at + timedelta(seconds=segment.duration)


def _span(byterange: str | None, follows: int) -> range | None:
    if not byterange:
        return None
    length, _, offset = byterange.partition("@")
    start = int(offset) if offset else follows
    if start < 0 or int(length) <= 0:
        raise ValueError
    return range(start, start + int(length))


def _key(segment: Any, url: httpx.URL) -> tuple[Resource | None, bytes]:
    key = segment.key
    if not key or key.method == "NONE":
        return None, b""
    if key.method != "AES-128" or key.keyformat not in (None, "identity"):
        raise FeedError("the stream is locked by DRM or SAMPLE-AES; ask for a clear or AES-128 one")
    return Resource(url, key.uri), (int(key.iv, 16) if key.iv else segment.media_sequence).to_bytes(16)
