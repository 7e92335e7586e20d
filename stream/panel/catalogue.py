"""The adverts that a panel is shown."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from psycopg import Connection
from psycopg.rows import class_row

from schemas.errors import UnreadableError, UsageError
from schemas.values import Frozen, storable
from schemas.viewings import MAX_ADVERT_SECONDS
from stream.store.database import Database
from stream.store.queries import queries_beside

SQL = queries_beside(__file__)
MAX_ADVERT_BYTES = 100 * 2**20

_PART_BYTES = 2**20
_PLAYABLE = {"mov": ("video/mp4", {"h264", "av1", "vp9"}), "matroska": ("video/webm", {"vp8", "vp9", "av1"})}
_PLAYABLE_SOUND = {"aac", "mp3", "opus", "vorbis", "flac"}
_STUDIO_PROFILES = ("High 10", "High 4:")


class Listed(Frozen):
    advert: str
    duration_s: float
    retired: bool
    viewings: int
    ratings: int
    mean_rating: float | None


def add(transaction: Connection, path: Path, name: str | None = None) -> str:
    """Register a video, under its file's name unless another is given, and return that name."""
    name = storable(name or path.stem)[:200]
    duration_s, media_type = _probe(path)
    if not transaction.execute(SQL["add"], [name, duration_s, media_type, path.read_bytes()]).rowcount:
        raise UnreadableError(f"another video is already called {name}; rename the file, or give --name")
    return name


def retire(transaction: Connection, advert: str) -> None:
    if not transaction.execute(SQL["retire"], [storable(advert)]).rowcount:
        raise UsageError(f"no advert is called {advert}; `mediawatch panel adverts` lists them")


def listing(connection: Connection) -> list[Listed]:
    return connection.cursor(row_factory=class_row(Listed)).execute(SQL["listing"]).fetchall()


def is_in_use(connection: Connection) -> bool:
    return connection.execute(SQL["any"]).fetchone() is not None


def unseen(connection: Connection, viewer: str) -> list[str]:
    return [advert for (advert,) in connection.execute(SQL["unseen"], [viewer])]


def video_of(database: Database, advert: str) -> Iterator[bytes]:
    """In parts, holding no connection while a slow browser reads."""
    for start in count(1, _PART_BYTES):
        with database.connection() as connection:
            [(part,)] = connection.execute(SQL["part"], [start, _PART_BYTES, advert], binary=True)
        if not part:
            return
        yield part


def _probe(path: Path) -> tuple[float, str]:
    from workers.media import containers, video

    with containers.open_track(path) as track:
        media_type, codecs = _PLAYABLE.get(track.format, ("", set()))
        picture, sounds = track.stream.codec_context, track.container.streams.audio
        if picture.codec.canonical_name not in codecs or (picture.profile or "").startswith(_STUDIO_PROFILES):
            raise UnreadableError(
                "browsers cannot play it; convert it to H.264 (8-bit 4:2:0) in MP4, or VP9 in WebM"
            )
        sound = sounds[0].codec_context if sounds else None
        if sound and sound.codec.canonical_name not in _PLAYABLE_SOUND:
            raise UnreadableError("browsers cannot play its sound; convert that to AAC or Opus")
    if path.stat().st_size > MAX_ADVERT_BYTES or (duration_s := video.duration(path)) > MAX_ADVERT_SECONDS:
        limits = f"{MAX_ADVERT_BYTES // 2**20} MiB and {MAX_ADVERT_SECONDS // 60} minutes"
        raise UnreadableError(f"an advert may have {limits} at most; shorten or compress it")
    return duration_s, media_type
