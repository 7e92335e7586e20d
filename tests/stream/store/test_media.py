import hashlib
import io
from uuid import uuid4

import pytest

from schemas.errors import ServiceError, UnreadableError
from schemas.messages import Stored
from stream.store.media import MediaStore


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "media"


@pytest.fixture
def store(folder):
    return MediaStore(folder, MediaStore.claim(folder, uuid4()))


def test_a_file_is_kept_once_under_its_digest(store, folder):
    first, second = (store.copy(io.BytesIO(b"scan")) for _ in range(2))
    assert first == second == Stored(sha256=hashlib.sha256(b"scan").hexdigest())
    assert store.path(first).read_bytes() == b"scan"
    assert {path.name for path in folder.rglob("*") if path.is_file()} == {"store-id", first.sha256}


def test_a_copy_that_fails_leaves_nothing(store, folder):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise OSError("the disk went away")
            return super().read(1)

    with pytest.raises(OSError, match="went away"):
        store.copy(Failing(b"scan"))
    assert [path.name for path in folder.rglob("*")] == ["store-id"]


def test_an_unknown_digest_is_the_items_fault(store):
    with pytest.raises(UnreadableError, match="not in the media store"):
        store.path(Stored(sha256="0" * 64))


def test_a_store_that_is_away_is_an_outage(store, folder):
    media = store.copy(io.BytesIO(b"scan"))
    folder.rename(folder.with_name("unmounted"))
    with pytest.raises(ServiceError, match="MEDIAWATCH_MEDIA"):
        store.path(media)
    with pytest.raises(ServiceError, match="MEDIAWATCH_MEDIA"):
        store.copy(io.BytesIO(b"another"))
