"""What an HLS playlist says."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx
import m3u8

from stream.ingest.feeds.source import FeedError
from stream.ingest.feeds.web import RefusedError

_AUDIO_CODECS = ("mp4a", "ac-3", "ec-3", "opus", "flac")
_LONGEST_SEGMENT_S = 3600
_USUAL_TARGET_S = 6
_NEEDED_TAG = re.compile(r"#EXTINF|#EXT-X-(STREAM-INF|MEDIA-SEQUENCE|KEY|MAP|BYTERANGE|GAP|ENDLIST)\b")
_CHANNEL = re.compile(rb"^#EXTINF: *(-1|0)[ ,]", re.MULTILINE)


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


@dataclass(frozen=True)
class Variant:
    height: int
    """0 where it is not stated."""
    bandwidth: int
    url: httpx.URL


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
    if b"#EXT-X-TARGETDURATION" not in body and _CHANNEL.search(body):
        raise FeedError("it is a list of channels; give the feed one of the addresses in it")
    try:
        parsed = m3u8.parse(body.decode("utf-8-sig", "replace"), custom_tags_parser=_withhold)
        target_s = parsed.get("target_s", 0)
        return Playlist(
            _variants(parsed, url),
            list(_entries(parsed, url, dated)),
            target_s if 0 < target_s <= _LONGEST_SEGMENT_S else _USUAL_TARGET_S,
            parsed["is_endlist"],
        )
    except (ValueError, LookupError, TypeError, OverflowError, httpx.InvalidURL):
        raise FeedError("the playlist is damaged") from None


def _withhold(line: str, _number: int, parsed: Any, _state: Any) -> bool:
    """Whether to keep a tag from the parser, which fails the whole playlist on any that is oddly written."""
    parsed["keys"].clear()  # It would compare each key with all before it.
    tag, _, value = line.partition(":")
    with suppress(ValueError):
        if tag == "#EXT-X-TARGETDURATION":
            parsed["target_s"] = float(value)
        if tag == "#EXT-X-PROGRAM-DATE-TIME":
            # A date without a zone could be any of 24 hours, and a clock that was never set counts from 1970.
            stated = datetime.fromisoformat(value)
            return not stated.tzinfo or stated.year < 2001
    return not _NEEDED_TAG.match(tag)


def _variants(parsed: Any, url: httpx.URL) -> list[Variant]:
    variants = []
    for variant in parsed["playlists"]:
        stated = variant["stream_info"]
        codecs = stated.get("codecs", "").lower().split(",")
        if not all(codec.strip().startswith(_AUDIO_CODECS) for codec in codecs):
            height = int(stated.get("resolution", "0x0").strip('"').lower().split("x")[1])
            variants.append(Variant(height, stated.get("bandwidth", 0), url.join(variant["uri"])))
    if parsed["playlists"] and not variants:
        raise FeedError("the stream has only audio")
    return variants


def _entries(parsed: Any, url: httpx.URL, dated: bool) -> Iterator[Entry]:
    # A playlist that is still being written may end before its last segment's address.
    segments = [segment for segment in parsed["segments"] if "uri" in segment]
    span, at = None, _start(segments) if dated else None
    for number, segment in enumerate(segments, parsed["media_sequence"] or 0):
        if not 0 <= (seconds := segment["duration"]) <= _LONGEST_SEGMENT_S:
            raise ValueError
        span = _span(segment.get("byterange"), span.stop if span else 0)
        key, iv = _key(segment.get("key"), number, url)
        resources = [Resource(url, segment["uri"], span, key, iv)]
        if header := segment.get("init_section"):
            resources.insert(0, Resource(url, header["uri"], _span(header.get("byterange"), 0), key, iv))
        at = at and segment.get("program_date_time", at).astimezone(UTC)
        yield Entry(number, seconds, at, () if segment["gap_tag"] else tuple(resources))
        at = at and at + timedelta(seconds=seconds)


def _start(segments: list[Any]) -> datetime | None:
    """Counted back from the first date, which need not be that of the first segment."""
    before = timedelta()
    for segment in segments:
        stated: datetime | None = segment.get("program_date_time")
        if stated:
            return stated - before
        before += timedelta(seconds=segment["duration"])
    return None


def _span(byterange: str | None, follows: int) -> range | None:
    if not byterange:
        return None
    length, _, offset = byterange.partition("@")
    start = int(offset) if offset else follows
    if start < 0 or int(length) <= 0:
        raise ValueError
    return range(start, start + int(length))


def _key(key: Any, number: int, url: httpx.URL) -> tuple[Resource | None, bytes]:
    if not key or key["method"] == "NONE":
        return None, b""
    if key["method"] != "AES-128" or key.get("keyformat", "identity") != "identity":
        raise FeedError("the stream is locked by DRM or SAMPLE-AES; ask for a clear or AES-128 one")
    return Resource(url, key["uri"]), (int(key["iv"], 16) if "iv" in key else number).to_bytes(16)
