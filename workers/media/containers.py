"""Open a video's container with FFmpeg, on the given bytes alone, and say why when that fails."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.codeccontext import VideoCodecContext
from av.video.stream import VideoStream

from schemas.errors import UnreadableError
from schemas.limits import MAX_PIXELS
from workers.media import Source
from workers.media.sizes import check_pixels
from workers.media.sources import open_source, read_head

Packets = Iterator["av.Packet[Stream]"]

_PLAYLIST = re.compile(rb"(\xef\xbb\xbf)?\s*(#EXTM3U|ffconcat version|v=0\s+o=|(<\?xml[^>]*>\s*)?<MPD)")
_COVER_ART = Disposition.attached_pic | Disposition.timed_thumbnails
# No protocol has this name, so a file that names other files or addresses cannot open them.
_NOTHING_ELSE = {"protocol_whitelist": "none"}
# Left alone, opening decodes a keyframe, which is a fifth of the work for a short segment.
_NO_DECODING = {"skip_frame": "all"}
_REORDER_DEPTH = 4
"""Frames that a decoder holds back. Left to find out by itself, it would drop some first."""


class UnknownFormatError(UnreadableError):
    """Nothing suggests that the file was ever a video."""


@dataclass(frozen=True)
class Track:
    """A container and its main video stream."""

    container: InputContainer
    stream: VideoStream

    @property
    def format(self) -> str:
        return self.container.format.name.partition(",")[0]

    @property
    def is_broadcast(self) -> bool:
        """Such a stream is cut and joined at will: its clock may restart, and its packets may be lost."""
        return self.format in ("mpegts", "mpeg")

    @property
    def pixel_shape(self) -> float:
        """A pixel's width over its height, as of the latest decoded frame. A broadcast may change it."""
        stated = None if self.is_broadcast else self.stream.sample_aspect_ratio
        return float(stated or self.stream.codec_context.sample_aspect_ratio or 1)

    def all_packets(self) -> Packets:
        """The packets of every stream from here on, as far as they can be read."""
        with suppress(av.FFmpegError):
            yield from (packet for packet in self.container.demux() if packet.size)

    def packets(self) -> Packets:
        return (packet for packet in self.all_packets() if packet.stream_index == self.stream.index)

    def open_decoder(self) -> VideoCodecContext:
        """One thread gets the most from a core, and the same pixels from a damaged stream every time."""
        decoder = self.stream.codec_context
        decoder.thread_count = 1
        if decoder.name == "h264":
            decoder.reorder_depth = _REORDER_DEPTH
        # Other decoders mark the frames that they had to patch up. HEVC's says nothing unless made to fail.
        strictness = {"err_detect": "explode"} if decoder.name == "hevc" else {}
        decoder.options = {"max_pixels": str(MAX_PIXELS), **strictness}
        try:
            decoder.open()
        except av.FFmpegError as error:
            raise UnreadableError("the video's header is damaged; copy or export it again") from error
        return decoder


class _Bytes:
    """A file without its name, which FFmpeg would take as a hint, and with an optional stretch left out."""

    def __init__(self, file: BinaryIO, without: range) -> None:
        self._file = file
        self._without = without
        self._size = file.seek(0, io.SEEK_END) - len(without)
        self._at = 0

    def read(self, size: int) -> bytes:
        before = self._without.start - self._at
        self._file.seek(self._at if before > 0 else min(self._at, self._size) + len(self._without))
        data = self._file.read(min(size, before) if before > 0 else size)
        self._at += len(data)
        return data

    def seek(self, offset: int, whence: int) -> int:
        self._at = max(0, offset + (0, self._at, self._size)[whence])
        return self._at

    def tell(self) -> int:
        return self._at


def is_playlist(head: bytes) -> bool:
    return _PLAYLIST.match(head) is not None


def check_video(source: Source) -> None:
    with open_track(source):
        pass


@contextmanager
def open_track(source: Source, without: range = range(0)) -> Iterator[Track]:
    head = read_head(source)
    if is_playlist(head):
        raise UnreadableError("a playlist, not a video; send the files that it lists, or watch it as a feed")
    with open_source(source) as file:
        try:
            container = av.open(
                _Bytes(file, without), "r", options=_NO_DECODING, container_options=_NOTHING_ELSE
            )
        except av.FFmpegError as error:
            raise _diagnose(head) from error
        with container:
            yield Track(container, _main_stream(container, head))


def _main_stream(container: InputContainer, head: bytes) -> VideoStream:
    videos = [stream for stream in container.streams.video if not stream.disposition & _COVER_ART]
    if not videos:
        if container.streams.audio:
            raise UnreadableError("no video track, only audio; send a file with pictures")
        raise _diagnose(head)
    decodable = [stream for stream in videos if stream.codec_context is not None]
    if not decodable:
        raise UnreadableError("the video's codec is unknown or encrypted; convert it to H.264")
    main = max(decodable, key=lambda stream: stream.codec_context.width * stream.codec_context.height)
    check_pixels(main.codec_context.width, main.codec_context.height)
    return main


def _diagnose(head: bytes) -> UnreadableError:
    if head[4:8] in (b"moof", b"styp", b"sidx", b"emsg", b"prft"):
        return UnreadableError(
            "a fragment without its initialisation segment; join the two, initialisation segment first"
        )
    if head[4:8] in (b"ftyp", b"moov", b"mdat", b"wide") or head.startswith((b"\x1aE\xdf\xa3", b"RIFF")):
        return UnreadableError("the file is incomplete: its index or header is missing; copy it again")
    return UnknownFormatError("not a video in a known format; convert it to MP4")
