import pytest

from stream.demo.feed import CLIP_SECONDS, SMOKING_SECONDS, write_feed
from tests.samples import difference
from workers.media.kinds import sniff
from workers.media.pages import count_pages
from workers.media.posts import read_posts
from workers.media.video import read_seconds


@pytest.fixture(scope="module")
def feed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "feed"
    write_feed(folder)
    return folder


def test_the_feed_has_one_readable_file_of_each_kind(feed):
    assert sorted(map(sniff, feed.iterdir())) == ["post", "scan", "segment"]
    assert count_pages(feed / "magazine.pdf") == 4
    assert [bool(row.text and row.at) for row in read_posts(feed / "posts.csv")] == [True] * 10


def test_the_clip_cuts_to_the_cigarette_for_the_stated_seconds(feed):
    images = [second.image for second in read_seconds(feed / "clip.mp4")]
    assert len(images) == CLIP_SECONDS
    assert [k for k, image in enumerate(images) if difference(image, images[0]) > 50] == list(SMOKING_SECONDS)


def test_writing_it_again_gives_the_same_bytes(feed, tmp_path):
    write_feed(tmp_path)
    assert all((tmp_path / path.name).read_bytes() == path.read_bytes() for path in feed.iterdir())
