from contextlib import ExitStack, closing
from uuid import uuid4

import pytest

from schemas.feeds import FeedSettings
from schemas.models import ModelSettings
from schemas.settings import Settings
from stream.ingest.feeds.process import SOURCES
from stream.ingest.feeds.source import Feed
from stream.items import Identifier
from stream.store.media import MediaStore
from stream.workbench import Workbench
from tests import samples
from tests.publishers import website
from workers.analysis.analyst import Analyst


class Follower:
    """Drives a source as a watch does, with no database and no waiting."""

    def __init__(self, feed):
        self.feed, self.marks, self.hauls, self._steps = feed, {}, [], None
        self.restart()

    def restart(self):
        """As after a kill: only the marks are left."""
        self.close()
        self.source = SOURCES[self.feed.settings.source](self.feed)

    def step(self):
        self._steps = self._steps or self.source.read(self.marks)
        try:
            haul = next(self._steps)
        except Exception:
            self._steps = None
            raise
        self.marks.update(haul.marks)
        for key in [key for key, value in self.marks.items() if value is None]:
            del self.marks[key]
        self.hauls.append(haul)
        return haul

    def look(self):
        """What arrives until the source next wants a rest."""
        arrivals = []
        while not (haul := self.step()).rest_s:
            arrivals += haul.arrivals
        return arrivals

    def messages(self):
        return [arrival.item.message for arrival in self.look()]

    def content(self, media):
        return self.feed.media.path(media).read_bytes()

    def close(self):
        if self._steps:
            self._steps.close()
        self._steps = None


@pytest.fixture(scope="session")
def analyst():
    with closing(Analyst(ModelSettings())) as analyst:
        yield analyst


@pytest.fixture
def follow(analyst, tmp_path):
    home = tmp_path / "home"
    store = MediaStore(home / "media", MediaStore.claim(home / "media", uuid4()))
    bench = Workbench(Settings(home=home), Identifier(b"key"), store, analyst)
    with ExitStack() as stack:
        yield lambda **settings: stack.enter_context(
            closing(Follower(Feed("feed", FeedSettings(**settings), bench, store)))
        )


@pytest.fixture
def web():
    with website() as site:
        yield site


@pytest.fixture
def png(tmp_path):
    return lambda seed=0: samples.write_picture(tmp_path / "picture.png", seed).read_bytes()


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    """Twelve different segments of 2 s."""
    folder = tmp_path_factory.mktemp("clips")
    return [
        samples.write_video(folder / f"{n}.ts", [samples.picture(n)] * 2, rate=5, start=2 * n).read_bytes()
        for n in range(12)
    ]
