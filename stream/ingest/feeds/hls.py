"""HTTP Live Streaming (RFC 8216). It is cut already, so its segments are taken as they come.

ffmpeg would drop the playlist's dates and numbers, and hold each segment back until the next one came.
"""

import io
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import httpx
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from stream.ingest.feeds.airing import MOST_AHEAD_S, SILENT_AFTER_S, air, aired_until, settle
from stream.ingest.feeds.playlists import Entry, Playlist, Resource, Variant, read_playlist
from stream.ingest.feeds.source import Feed, FeedError, Haul, Marks
from stream.ingest.feeds.web import RefusedError, StatusError, Strikes, Web

MAX_PLAYLIST_BYTES = 16 * 2**20
MAX_SEGMENT_BYTES = 256 * 2**20
LOOK_S = 0.5
"""Between two looks at a playlist whose next segment is due."""
FIRST_REACH = timedelta(seconds=60)
"""How far back a new feed starts."""
CACHE_SLACK = 2
"""Segments by which a cache's copy of the playlist may trail. Further back, the numbers have restarted."""
CLOCK_SLACK = timedelta(minutes=2)
"""A clock that is set back by less is simply waited for."""


@dataclass(frozen=True)
class _Slot:
    entry: Entry
    guessed_at: datetime | None
    """When it began, if the playlist's last segment has just ended. None in a playlist that is finished."""


class Hls:
    patience_s: float = SILENT_AFTER_S

    def __init__(self, feed: Feed, address: str) -> None:
        self._feed, self._address = feed, address
        self._strikes = Strikes()
        self._failovers = 0

    def read(self, marks: Marks) -> Generator[Haul, None, None]:
        with closing(Web(self._feed.settings.private_networks, self._address)) as web:
            variants = _fitting(self._load(web, self._address).variants, self._feed.settings.height)
            url = variants[self._failovers % len(variants)].url if variants else self._address
            try:
                yield from self._follow(web, url, marks)
            except FeedError as error:
                self._failovers += self._strikes.out("variant", error)
                raise

    def _follow(self, web: Web, url: httpx.URL | str, marks: Marks) -> Iterator[Haul]:
        grew_at, last = time.monotonic(), None
        while True:
            looked_at, playlist = time.monotonic(), self._load(web, url)
            newest = playlist.entries[-1] if playlist.entries else None
            yield from self._take(web, playlist, marks)
            if playlist.has_ended:
                raise FeedError("the stream has ended")
            if newest and last and newest.number > last.number:
                grew_at, due_at = looked_at, looked_at + newest.seconds - LOOK_S
            elif looked_at - grew_at > max(SILENT_AFTER_S / 2, 2 * playlist.target_s):
                raise FeedError("the playlist has stopped growing", wait_s=playlist.target_s / 2)
            else:
                due_at = looked_at + LOOK_S
            last = newest
            yield Haul(heard=False, rest_s=max(due_at, looked_at + LOOK_S / 2) - time.monotonic())

    def _load(self, web: Web, url: httpx.URL | str) -> Playlist:
        reply = web.get(url, MAX_PLAYLIST_BYTES, seconds=10)
        return read_playlist(reply.body, reply.url, dated=self._feed.settings.clock == "stream")

    def _take(self, web: Web, playlist: Playlist, marks: Marks) -> Iterator[Haul]:
        fetched: dict[Resource, bytes] = {}
        for slot in _unread(playlist, marks):
            entry = slot.entry
            try:
                content = b"".join(_fetch(web, each, fetched) for each in entry.resources)
            except FeedError as error:
                to_newest = playlist.entries[-1].number - entry.number
                # While an expired segment was tried again, the next would expire, and so on for ever.
                has_expired = (
                    isinstance(error, StatusError) and error.status in (404, 410) and to_newest > CACHE_SLACK
                )
                if not (to_newest and (has_expired or self._strikes.out(entry.number, error))):
                    raise
                continue
            self._strikes.clear()
            del fetched[entry.resources[-1]]
            media = self._feed.media.copy(io.BytesIO(content))
            middle = (entry.at + timedelta(seconds=entry.seconds / 2)).isoformat() if entry.at else ""
            at = _air_time(slot, playlist.target_s, marks)
            yield air(
                self._feed, marks, media, at, entry.seconds, {"number": str(entry.number), "dated": middle}
            )


def _fitting(variants: list[Variant], height: int) -> list[Variant]:
    """The best one up to this height, or else the smallest, and then the backups that are listed for it."""
    variants = [each for each in variants if each.height] or variants  # The others may be sound alone.
    sizes = sorted((each.height, each.bandwidth) for each in variants)
    best = [size for size in sizes if size[0] <= height][-1:] or sizes[:1]
    return [each for each in variants if (each.height, each.bandwidth) in best]


def _unread(playlist: Playlist, marks: Marks) -> list[_Slot]:
    slots, began = [], datetime.now(UTC)
    reach = began - FIRST_REACH
    for entry in reversed(playlist.entries):
        ended, began = began, began - timedelta(seconds=entry.seconds)
        if "number" in marks:
            is_new = _follows(entry, began + (ended - began) / 2, playlist, marks)
        else:
            is_new = playlist.has_ended or ended > reach
        if is_new and entry.resources:
            slots.append(_Slot(entry, None if playlist.has_ended else began))
    return slots[::-1]


def _follows(entry: Entry, guessed_middle: datetime, playlist: Playlist, marks: Marks) -> bool:
    """Whether it comes after the last segment taken, also when the server has begun to count anew."""
    last, until = int(marks["number"]), aired_until(marks)
    if playlist.entries[0].number <= last + 1 and entry.number > last:
        return True
    newest = playlist.entries[-1]
    has_lost_count = entry.number > last or newest.number < last - CACHE_SLACK
    if entry.at and newest.at and marks["dated"]:
        dated = datetime.fromisoformat(marks["dated"])
        # In an old copy of the playlist, numbers and dates trail alike.
        by_date, by_number = (dated - newest.at).total_seconds(), (last - newest.number) * newest.seconds
        was_set_back = by_date > CLOCK_SLACK.total_seconds() and not by_date / 2 < by_number < by_date * 2
        return entry.at > dated or (has_lost_count and was_set_back)
    return has_lost_count and (not until or not datetime.now(UTC) + CLOCK_SLACK > until >= guessed_middle)


def _air_time(slot: _Slot, target_s: float, marks: Marks) -> datetime | None:
    entry, expected = slot.entry, aired_until(marks)
    skipped = entry.number - 1 - int(marks.get("number", entry.number))
    if entry.at:
        return settle(expected, entry.at, early_s=1, late_s=0.1 if skipped else 1)
    if expected and skipped > 0:
        latest = (slot.guessed_at or datetime.now(UTC)) - expected
        expected += timedelta(seconds=max(0, min(skipped * entry.seconds, latest.total_seconds() + target_s)))
    if not slot.guessed_at:
        return expected
    return settle(expected, slot.guessed_at, MOST_AHEAD_S, late_s=0 if skipped < 0 else 2 * target_s + 1)


def _fetch(web: Web, resource: Resource, fetched: dict[Resource, bytes]) -> bytes:
    """Headers and keys are shared by many segments, and stay in `fetched`."""
    if resource not in fetched:
        span = resource.span
        headers = {"Range": f"bytes={span.start}-{span.stop - 1}"} if span else {}
        reply = web.get(resource.url, MAX_SEGMENT_BYTES, headers=headers)
        body = reply.body[span.start : span.stop] if span and reply.status != 206 else reply.body
        # A header is encrypted only if its tag follows the key's, which the parser does not tell.
        if resource.key and body[4:8] != b"ftyp":
            body = _decrypt(body, _fetch(web, resource.key, fetched), resource.iv)
        fetched[resource] = body
    return fetched[resource]


def _decrypt(body: bytes, key: bytes, iv: bytes) -> bytes:
    try:
        cipher, padding = Cipher(algorithms.AES128(key), modes.CBC(iv)).decryptor(), PKCS7(128).unpadder()
        return padding.update(cipher.update(body) + cipher.finalize()) + padding.finalize()
    except ValueError:
        raise RefusedError("a segment cannot be decrypted with the playlist's key") from None
