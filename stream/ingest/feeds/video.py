"""A live stream: HLS where the address gives a playlist, and ffmpeg for all else."""

from collections.abc import Generator
from contextlib import closing

from stream.ingest.feeds.airing import SILENT_AFTER_S
from stream.ingest.feeds.cutter import Cutter
from stream.ingest.feeds.hls import Hls
from stream.ingest.feeds.playlists import is_playlist
from stream.ingest.feeds.source import Feed, Haul, Marks, Source
from stream.ingest.feeds.web import StatusError, Web

# Over UDP, a camera's keyframes lose packets.
RTSP = {"rtsp_flags": "prefer_tcp"}
# A stream of JPEG pictures has no times of its own.
PICTURES = {"use_wallclock_as_timestamps": "1", "analyzeduration": "1M"}
# Left to run ahead, ffmpeg asks for a segment that is not there yet, and gives up.
DASH = {"readrate": "1"}


class LiveVideo:
    patience_s: float = SILENT_AFTER_S

    def __init__(self, feed: Feed) -> None:
        assert feed.settings.video
        self._feed, self._address = feed, feed.settings.video.get_secret_value()
        self._hls = Hls(feed, self._address)

    def read(self, marks: Marks) -> Generator[Haul, None, None]:
        yield from self._reader().read(marks)

    def _reader(self) -> Source:
        if not self._address.lower().startswith(("http:", "https:")):
            return Cutter(self._feed, self._address, RTSP if self._address.startswith("rtsp") else {})
        if ".m3u8" in self._address.lower():
            return self._hls
        try:
            with closing(Web(self._feed.settings.private_networks, self._address)) as web:
                reply = web.peek(self._address)
        except StatusError as error:
            if error.status != 401:
                raise
            # A camera that wants a digest login, which ffmpeg knows, sends JPEG pictures.
            return Cutter(self._feed, self._address, PICTURES)
        if is_playlist(reply.body):
            return self._hls
        if reply.headers.get("content-type", "").startswith("multipart/"):
            return Cutter(self._feed, self._address, PICTURES)
        return Cutter(self._feed, self._address, DASH if reply.body.lstrip().startswith(b"<") else {})
