"""A live stream: HLS where the address gives a playlist, and ffmpeg for all else."""

from collections.abc import Generator
from contextlib import closing

from stream.ingest.feeds.airing import SILENT_AFTER_S
from stream.ingest.feeds.cutter import Cutter
from stream.ingest.feeds.hls import Hls
from stream.ingest.feeds.playlists import is_playlist
from stream.ingest.feeds.source import Feed, FeedError, Haul, Marks
from stream.ingest.feeds.web import StatusError, Web


class LiveVideo:
    patience_s: float = SILENT_AFTER_S

    def __init__(self, feed: Feed) -> None:
        assert feed.settings.video
        self._feed, self._address = feed, feed.settings.video.get_secret_value()
        self._hls = Hls(feed, self._address)

    def read(self, marks: Marks) -> Generator[Haul, None, None]:
        yield from (self._hls if self._is_hls() else Cutter(self._feed, self._address)).read(marks)

    def _is_hls(self) -> bool:
        if not self._address.lower().startswith(("http:", "https:")):
            return False
        if ".m3u8" in self._address.lower():
            return True
        try:
            with closing(Web(self._feed.settings.private_networks, self._address)) as web:
                head = web.peek(self._address)
        except StatusError as error:
            if error.status != 401:
                raise
            return False  # A camera may want a digest login, which ffmpeg knows.
        if head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise FeedError("it is a web page; give the stream's own address, which often ends in .m3u8")
        return is_playlist(head)
