"""One suite, which both media stores must pass."""

import hashlib
import io
import os
import random
from uuid import uuid4

import pytest
from pydantic import SecretStr

from schemas.errors import ServiceError, UnreadableError
from schemas.messages import Stored
from stream.audit.erasure import erase_items
from stream.audit.sweeping import sweep_media
from stream.store.bucket import BucketStore
from stream.store.media import MediaStore
from stream.system import open_archive
from tests.audit_trail import faults, fill
from tests.s3_server import s3_bucket


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with s3_bucket(tmp_path_factory.mktemp("s3")) as bucket:
        yield bucket


@pytest.fixture
def bucket(server):
    return server.model_copy(update={"url": f"{server.url}/{uuid4()}"})


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.services)])
def join(request, tmp_path):
    """Each call gives the store as another machine sees it."""
    if request.param == "folder":
        own = MediaStore.claim(tmp_path / "media", uuid4())
        return lambda store_id=own: MediaStore(tmp_path / "media", store_id)
    bucket = request.getfixturevalue("bucket")
    own = BucketStore.claim(bucket, uuid4())
    assert BucketStore.claim(bucket, uuid4()) == own
    return lambda store_id=own: BucketStore(bucket, tmp_path / str(uuid4()), store_id)


def files_in(folder):
    return {path.name for path in folder.rglob("*") if path.is_file()} - {"store-id"}


@pytest.mark.parametrize("size", [0, 4, 9 * 2**20])
def test_a_file_is_kept_under_its_digest_for_every_machine(join, tmp_path, size):
    content = random.Random(0).randbytes(size)
    first, second = (join().copy(io.BytesIO(content)) for _ in range(2))
    assert first == second == Stored(sha256=hashlib.sha256(content).hexdigest())
    assert join().path(first).read_bytes() == content
    with join().open(first) as file:
        assert file.read() == content
    assert files_in(tmp_path) == {first.sha256}


def test_a_copy_that_fails_leaves_nothing(join, tmp_path):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise OSError("the disk went away")
            return super().read(1)

    with pytest.raises((OSError, ServiceError), match="went away"):
        join().copy(Failing(b"scan"))
    assert files_in(tmp_path) == set()


def test_a_file_that_is_not_there_is_the_items_fault(join, tmp_path):
    store = join()
    media = store.copy(io.BytesIO(b"scan"))
    store.remove(media)
    store.remove(media)
    assert files_in(tmp_path) == set()
    for read in (store.path, store.open, join().path):
        with pytest.raises(UnreadableError, match="not in the media store"):
            read(media)


def test_another_databases_store_is_an_outage(join):
    store = join(uuid4())
    for use in (store.path, store.remove, lambda _: store.copy(io.BytesIO(b"scan"))):
        with pytest.raises(ServiceError, match="not this database's media store"):
            use(Stored(sha256="0" * 64))


def test_an_unmounted_folder_is_an_outage(tmp_path):
    store = MediaStore(tmp_path / "media", MediaStore.claim(tmp_path / "media", uuid4()))
    media = store.copy(io.BytesIO(b"scan"))
    (tmp_path / "media").rename(tmp_path / "unmounted")
    with pytest.raises(ServiceError, match="MEDIAWATCH_MEDIA"):
        store.path(media)


@pytest.mark.services
def test_a_wrong_secret_is_an_outage(bucket, tmp_path):
    wrong = bucket.model_copy(update={"secret_access_key": SecretStr("wrong")})
    with pytest.raises(ServiceError, match="failed"):
        BucketStore(wrong, tmp_path, BucketStore.claim(bucket, uuid4())).path(Stored(sha256="0" * 64))


@pytest.mark.services
def test_a_machine_drops_the_copies_that_it_no_longer_uses(bucket, tmp_path):
    store = BucketStore(bucket, tmp_path, BucketStore.claim(bucket, uuid4()))
    old, recent = store.copy(io.BytesIO(b"old")), store.copy(io.BytesIO(b"recent"))
    os.utime(store.path(old), (0, 0))
    store.tidy()
    assert files_in(tmp_path) == {recent.sha256}
    assert store.path(old).read_bytes() == b"old"


@pytest.mark.services
def test_a_record_on_s3_verifies_and_erases(site, bucket):
    with open_archive(site.settings.model_copy(update={"bucket": bucket})) as archive:
        assert isinstance(archive.media, BucketStore)
        trail = fill(archive)
        assert faults(archive) == []
        with archive.database.connection() as transaction:
            erase_items(transaction, [trail.post.id], by="rita")
        sweep_media(archive)
        with pytest.raises(UnreadableError):
            archive.media.open(trail.post.message.pictures[0])
        archive.media.remove(video := trail.video.message.media)
        assert faults(archive) == [f"file {video.sha256} of item {trail.video.id} is missing"]
