"""The media store in an S3 bucket."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Timer
from typing import IO, Any
from uuid import UUID

import obstore
from obstore.exceptions import AlreadyExistsError, BaseError
from obstore.store import S3Store

from schemas.bucket import BucketSettings
from schemas.errors import ServiceError, UnreadableError
from schemas.messages import Stored
from stream.store.durable import draft_in, publish, remove_older
from stream.store.media import MARKER, NOT_STORED, Reserve, SharedShelf, copy_hashing

KEEP_COPIES_S = 900


class BucketStore(SharedShelf):
    """Decoders need files, so each machine keeps a copy for a quarter of an hour after it last used one."""

    def __init__(
        self,
        settings: BucketSettings,
        copies: Path,
        store_id: UUID,
        require_room: Callable[[int], None] = lambda size: None,
        reserve: Reserve = lambda media: None,
    ) -> None:
        self._url, self._bucket = settings.url, _connect(settings)
        self._copies = copies
        self._store_id = store_id
        self._require_room = require_room
        self._reserve = reserve
        self._timer: Timer | None = None
        self.tidy()

    @staticmethod
    def claim(settings: BucketSettings, store_id: UUID) -> UUID:
        """Mark a bucket as a store, and return the id that it bears."""
        bucket = _connect(settings)
        with _reaching(settings.url):
            with suppress(AlreadyExistsError):
                bucket.put(MARKER, str(store_id).encode(), mode="create")
            return UUID(bytes(bucket.get(MARKER).bytes()).decode())

    def copy(self, file: IO[bytes]) -> Stored:
        self.check_present()
        with draft_in(self._copies) as draft, _reaching(self._url):
            media = copy_hashing(file, draft)
            draft.flush()
            self._reserve(media)
            try:
                self._bucket.head(_key(media))
            except FileNotFoundError:
                # At most 10,000 parts make a file.
                part_bytes = max(8 * 2**20, draft.tell() // 9_000)
                self._bucket.put(_key(media), Path(draft.name), chunk_size=part_bytes, max_concurrency=4)
            publish(draft, self._copies / media.sha256)
        self._keep_awhile(media)
        return media

    def path(self, media: Stored) -> Path:
        with suppress(FileNotFoundError):
            return self._keep_awhile(media)
        with self.open(media) as file, draft_in(self._copies) as draft:
            if copy_hashing(file, draft) != media:
                raise UnreadableError("its file in the media store was changed; run `mediawatch verify`")
            publish(draft, self._copies / media.sha256)
        return self._keep_awhile(media)

    def open(self, media: Stored) -> IO[bytes]:
        with _reaching(self._url), suppress(FileNotFoundError):
            return io.BufferedReader(_Download(self._url, obstore.open_reader(self._bucket, _key(media))))
        self.check_present()
        raise UnreadableError(NOT_STORED)

    def remove(self, media: Stored) -> None:
        self.check_present()
        with _reaching(self._url), suppress(FileNotFoundError):
            self._bucket.delete(_key(media))
        (self._copies / media.sha256).unlink(missing_ok=True)

    def check_present(self) -> None:
        with _reaching(self._url), suppress(FileNotFoundError):
            if bytes(self._bucket.get(MARKER).bytes()) == str(self._store_id).encode():
                return
        raise ServiceError(f"{self._url} is not this database's media store; name that in bucket.url")

    def tidy(self) -> None:
        remove_older(self._copies.glob("*"), KEEP_COPIES_S)
        self._timer = None
        if any(self._copies.glob("*")):
            self._tidy_soon()

    def _keep_awhile(self, media: Stored) -> Path:
        os.utime(copy := self._copies / media.sha256)
        self._tidy_soon()
        return copy

    def _tidy_soon(self) -> None:
        if not self._timer:
            self._timer = timer = Timer(60, self.tidy)
            timer.daemon = True
            timer.start()


class _Download(io.RawIOBase):
    def __init__(self, url: str, reader: "obstore.ReadableFile") -> None:
        self._url, self._reader = url, reader

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        with _reaching(self._url):
            block = self._reader.read(min(len(buffer), self._reader.size - self._reader.tell()))
        buffer[: len(block)] = block
        return len(block)


def _connect(settings: BucketSettings) -> S3Store:
    given: dict[str, Any] = settings.model_dump(exclude={"url"}, exclude_none=True)
    if settings.secret_access_key:
        given["secret_access_key"] = settings.secret_access_key.get_secret_value()
    plain_http = (settings.endpoint or "").startswith("http://")
    with _reaching(settings.url):
        return S3Store.from_url(settings.url, client_options={"allow_http": plain_http}, **given)


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    """No failure of the bucket may be blamed on an item."""
    try:
        yield
    except (BaseError, OSError) as error:
        raise ServiceError(f"the media store {url} failed: {str(error).splitlines()[0]}") from None


def _key(media: Stored) -> str:
    return f"{media.sha256[:2]}/{media.sha256}"
